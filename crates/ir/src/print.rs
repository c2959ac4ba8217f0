//! Prints functions for people to read.

use std::collections::BTreeMap;

use crate::{
    BinaryOp, Call, Callee, Const, Function, FunctionId, Instruction, LocalId, Op, Operand, Program, SiteId,
    Terminator, TypeId, UnaryOp,
};

/// A function's text. Temporaries are numbered from `%0` as they appear, and a local's type stands where it
/// is first written. Types and functions of its own package go without that package's path.
pub fn print(program: &Program, id: FunctionId) -> String {
    let function = &program[id];
    let package = format!("{}.", program[program.package_of(id)].path);
    let mut printer = Printer { program, function, package, names: BTreeMap::new(), uses: BTreeMap::new() };
    let mut text = format!("fn {}({})", function.name, printer.targets(&function.params));
    if !function.captures.is_empty() {
        text += &format!(" captures({})", printer.targets(&function.captures));
    }
    if !function.results.is_empty() {
        text += &format!(" -> {}", printer.types(&function.results));
    }
    for block in function.block_ids() {
        text += &format!("\nb{}:{}", block.0, if function.recover == Some(block) { " recover" } else { "" });
        if let Some(handler) = function[block].handler {
            text += &format!(" throws to b{}", handler.0);
        }
        for instruction in &function[block].instructions {
            text += &format!("\n    {}", printer.instruction(instruction));
        }
        text += &format!("\n    {}", printer.terminator(&function[block].terminator));
    }
    text + "\n"
}

struct Printer<'a> {
    program: &'a Program,
    function: &'a Function,
    package: String,
    names: BTreeMap<LocalId, String>,
    /// How many locals have had each name so far.
    uses: BTreeMap<Option<&'a str>, usize>,
}

impl Printer<'_> {
    fn instruction(&mut self, instruction: &Instruction) -> String {
        if let Op::Statement = instruction.op {
            return format!("line {}", instruction.span.line);
        }
        let op = self.op(&instruction.op);
        if instruction.targets.is_empty() {
            op
        } else {
            format!("{} = {op}", self.targets(&instruction.targets))
        }
    }

    fn op(&mut self, op: &Op) -> String {
        let operands = self.operands(op.operands());
        let name = match op {
            Op::Mark(site) => return format!("mark {}", self.site(*site)),
            Op::Check(_, fault) => return format!("check {operands} else {}", fault.describe()),
            Op::Copy(_) => return operands,
            Op::Unary(UnaryOp::Negate, _) => return format!("-{operands}"),
            Op::Unary(UnaryOp::Not, _) => return format!("!{operands}"),
            Op::Unary(UnaryOp::Complement, _) => return format!("~{operands}"),
            Op::Binary(op, left, right) => {
                return format!("{} {} {}", self.operand(left), symbol(*op), self.operand(right));
            }
            Op::GlobalAddress(global) => {
                let global = &self.program[*global];
                return format!("&{}", self.shorten(&format!("{}.{}", global.package, global.name)));
            }
            Op::Field(base, field) => return format!("{operands}.{}", self.field(base, *field)),
            Op::FieldAddress(base, field) => return format!("&{operands}.{}", self.field(base, *field)),
            Op::Index(base, index) => return format!("{}[{}]", self.operand(base), self.operand(index)),
            Op::IndexAddress(base, index) => {
                return format!("&{}[{}]", self.operand(base), self.operand(index));
            }
            Op::MakeStruct(fields) => {
                let fields = fields.iter().map(|(index, value)| format!("{index}: {}", self.operand(value)));
                return format!("struct {{{}}}", fields.collect::<Vec<_>>().join(", "));
            }
            Op::MakeList(_) => return format!("[{operands}]"),
            Op::TypeIs(_, ty) => return format!("{operands} is {}", self.types(&[*ty])),
            Op::Closure(id, _, types) => return format!("closure {}({operands})", self.instance(*id, types)),
            Op::Call(call) => return format!("call {}", self.call(call)),
            Op::Defer(call) => return format!("defer {}", self.call(call)),
            Op::Opaque { reason, .. } => &format!("opaque {reason:?}"),
            Op::Statement => "statement",
            Op::Select(..) => "select",
            Op::Convert(_) => "convert",
            Op::IsNil(_) => "is_nil",
            Op::Alloc => "alloc",
            Op::Load(_) => "load",
            Op::Store(..) => "store",
            Op::Slice(..) => "slice",
            Op::Len(_) => "len",
            Op::Cap(_) => "cap",
            Op::MakeSlice(..) => "make_slice",
            Op::MakeMap => "make_map",
            Op::Append(..) => "append",
            Op::CopyElements(..) => "copy_elements",
            Op::MapGet(..) => "map_get",
            Op::MapSet(..) => "map_set",
            Op::MapDelete(..) => "map_delete",
            Op::MapKeys(_) => "map_keys",
            Op::Receive(_) => "receive",
            Op::Ready(_) => "ready",
            Op::Box(_) => "box",
            Op::Unbox(_) => "unbox",
            Op::RunDefers => "run_defers",
            Op::Recover => "recover",
        };
        format!("{name} {operands}").trim_end().to_owned()
    }

    fn call(&mut self, call: &Call) -> String {
        let (callee, note) = match &call.callee {
            Callee::Function(id, types) => (self.instance(*id, types), String::new()),
            Callee::Method(receiver, name) => (format!("{}.{name}", self.operand(receiver)), String::new()),
            Callee::Value(function) => (self.operand(function), String::new()),
            Callee::Intrinsic(intrinsic, _) => (format!("@{intrinsic:?}"), String::new()),
            Callee::External(name, effect) => (name.clone(), format!(" effect {effect:?}")),
        };
        format!("{callee}({}){note}", self.operands(&call.args))
    }

    fn terminator(&mut self, terminator: &Terminator) -> String {
        match terminator {
            Terminator::Jump(next) => format!("jump b{}", next.0),
            Terminator::Branch { condition, site, then, otherwise } => {
                let site = site.map(|site| format!(" {}", self.site(site))).unwrap_or_default();
                format!("if {} then b{} else b{}{site}", self.operand(condition), then.0, otherwise.0)
            }
            Terminator::Return(values) => format!("return {}", self.operands(values)).trim_end().to_owned(),
            Terminator::Panic(value) => format!("panic {}", self.operand(value)),
            Terminator::Stop => "stop".to_owned(),
        }
    }

    fn site(&self, site: SiteId) -> String {
        format!("#{} ({})", site.0, self.program[site].text)
    }

    fn field(&self, base: &Operand, index: u32) -> String {
        let (types, ty) = (&self.program.types, self.function.type_of(base));
        let field = types.fields(types.element(ty).unwrap_or(ty)).get(index as usize);
        field.map_or_else(|| index.to_string(), |field| field.name.clone())
    }

    fn instance(&self, id: FunctionId, types: &[TypeId]) -> String {
        let name = self.shorten(&self.program[id].key);
        if types.is_empty() { name } else { format!("{name}[{}]", self.types(types)) }
    }

    fn types(&self, types: &[TypeId]) -> String {
        types.iter().map(|ty| self.shorten(&self.program.types[*ty].key)).collect::<Vec<_>>().join(", ")
    }

    fn shorten(&self, key: &str) -> String {
        key.replace(&self.package, "")
    }

    fn targets(&mut self, locals: &[LocalId]) -> String {
        let target = |local: &LocalId| match self.names.contains_key(local) {
            true => self.local(*local),
            false => format!("{}: {}", self.local(*local), self.types(&[self.function[*local].ty])),
        };
        locals.iter().map(target).collect::<Vec<_>>().join(", ")
    }

    fn local(&mut self, local: LocalId) -> String {
        let name = self.names.entry(local).or_insert_with(|| {
            let name = self.function[local].name.as_deref();
            let earlier = *self.uses.entry(name).and_modify(|count| *count += 1).or_default();
            match name {
                None => format!("%{earlier}"),
                Some(name) if earlier == 0 => name.to_owned(),
                Some(name) => format!("{name}'{earlier}"),
            }
        });
        name.clone()
    }

    fn operands<'o>(&mut self, operands: impl IntoIterator<Item = &'o Operand>) -> String {
        operands.into_iter().map(|operand| self.operand(operand)).collect::<Vec<_>>().join(", ")
    }

    fn operand(&mut self, operand: &Operand) -> String {
        match operand {
            Operand::Local(local) => self.local(*local),
            Operand::Const(Const::Zero, _) => "zero".to_owned(),
            Operand::Const(Const::Bool(value), _) => value.to_string(),
            Operand::Const(Const::Int(value), _) => value.to_string(),
            Operand::Const(Const::Float(value), _) => format!("{value:?}"),
            Operand::Const(Const::Text(text), _) => format!("\"{}\"", text.escape_ascii()),
        }
    }
}

fn symbol(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Mul => "*",
        BinaryOp::Div => "/",
        BinaryOp::Rem => "%",
        BinaryOp::And => "&",
        BinaryOp::Or => "|",
        BinaryOp::Xor => "^",
        BinaryOp::Shl => "<<",
        BinaryOp::Shr => ">>",
        BinaryOp::Eq => "==",
        BinaryOp::Ne => "!=",
        BinaryOp::Lt => "<",
        BinaryOp::Le => "<=",
        BinaryOp::Gt => ">",
        BinaryOp::Ge => ">=",
    }
}
