//! Calls through interfaces and function values. Only a run tells whether what is called came from outside.

use ir::{BinaryOp, Const, FunctionId, Kind, Role, TypeId};

use super::{Instrumenter, walk};
use crate::facts::{MethodSelection, Range};
use crate::lower::call::short_name;
use crate::lower::tree::{Call, Expr, ExprKind, Operator};

/// The recorder has a function for each number of results up to this.
const MOST_RESULTS: usize = 6;

/// As the recorder's `callSite`.
pub struct CallSite {
    pub function: FunctionId,
    pub method: String,
    pub global: String,
    pub arguments: Vec<String>,
    pub fixed: Option<usize>,
    pub last: Option<usize>,
}

/// The interface or function value that a call goes through.
struct Callee<'a> {
    operand: &'a Expr<'a>,
    /// The embedded fields that lead from the operand to it, such as `.Store`.
    path: String,
    method: &'a str,
}

impl<'a> Instrumenter<'a, '_> {
    pub(super) fn call_with_results(&mut self, expr: &Expr, call: &'a Call<'a>) {
        let count = expr.types.len();
        if let Some(callee) = self.dynamic_callee(call).filter(|_| (1..=MOST_RESULTS).contains(&count)) {
            let before = format!("{}.Results{count}(", self.probes.package());
            self.probes.wrap_inside(
                expr.range,
                &before,
                &format!(").Done({})", self.recording.call_sites.len()),
            );
            self.report_operands(&callee, call);
        }
    }

    pub(super) fn call_without_results(&mut self, statement: Range, call: &'a Call<'a>) {
        if let Some(callee) = self.dynamic_callee(call) {
            let done = format!("; {}.Done({})", self.probes.package(), self.recording.call_sites.len());
            self.probes.insert(statement.1, done);
            self.report_operands(&callee, call);
        }
    }

    /// The call is deferred between two of the recorder's, which know its receiver but not its arguments.
    pub(super) fn deferred_call(&mut self, statement: Range, call: &'a Call<'a>) {
        let is_plain =
            |it: &&Expr| matches!(it.kind, ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Field(..));
        let Some(callee) = self.dynamic_callee(call) else { return };
        let receiver = self.source(callee.operand.range);
        if !walk::descendants(&[callee.operand]).iter().all(is_plain) || receiver.contains('\n') {
            return;
        }
        let (recorder, site) = (self.probes.package().to_owned(), self.recording.call_sites.len());
        self.probes.insert(statement.0, format!("defer {recorder}.Done({site});"));
        self.probes
            .insert(statement.1, format!("; defer {recorder}.Receiver({site}, {receiver}{})", callee.path));
        self.add_site(&callee, call, None);
    }

    fn report_operands(&mut self, callee: &Callee, call: &'a Call<'a>) {
        let site = self.recording.call_sites.len();
        let before = format!("{}.Receiver({site}, ", self.probes.package());
        self.probes.wrap_inside(callee.operand.outer, &before, &format!("{})", callee.path));
        let mut last = None;
        for (position, argument) in call.args.iter().enumerate() {
            if self.keeps_its_type(argument) && !self.may_be_disturbed(argument) {
                self.report("Argument", &format!("{site}, {position}, "), argument.outer);
                last = Some(position);
            }
            if let ExprKind::Closure(callback) = &argument.kind {
                let recorder = self.probes.package();
                let resume = format!("if {recorder}.Listening() {{ defer {recorder}.Resume({site})() }};");
                self.probes.insert_first(callback.body.range.0, resume);
            }
        }
        self.add_site(callee, call, last);
    }

    fn add_site(&mut self, callee: &Callee, call: &Call, last: Option<usize>) {
        let global = match callee.operand.kind {
            ExprKind::Global(id) if callee.path.is_empty() && self.is_own(&self.program[id].package) => {
                format!("{}.{}", self.program[id].package, self.program[id].name)
            }
            _ => String::new(),
        };
        let signature = call.function.types.first().and_then(|ty| self.program.types.signature(*ty));
        let fixed = signature.filter(|it| it.variadic && !call.spread).map(|it| it.params.len() - 1);
        self.recording.call_sites.push(CallSite {
            function: self.function,
            method: callee.method.to_owned(),
            global,
            arguments: call.args.iter().map(constant_json).collect(),
            fixed: fixed.filter(|fixed| *fixed <= call.args.len()),
            last,
        });
    }

    fn dynamic_callee(&self, call: &'a Call<'a>) -> Option<Callee<'a>> {
        // In `f(g())`, nothing can come between the results of `g` and the call of `f`.
        if call.args.iter().any(|argument| argument.types.len() > 1) {
            return None;
        }
        let function = &call.function;
        match &function.kind {
            ExprKind::Method(operand, method) if method.dynamic && !method.is_expression => {
                let path = self.path_to_interface(*operand.types.first()?, method)?;
                Some(Callee { operand, path, method: short_name(&method.key) })
            }
            ExprKind::Local(variable) if self.local_closures.contains(&variable.id) => None,
            ExprKind::Method(..)
            | ExprKind::Function { .. }
            | ExprKind::Builtin(_)
            | ExprKind::Closure(_) => None,
            _ => (self.program.types[*function.types.first()?].key != "context.CancelFunc").then(|| Callee {
                operand: function,
                path: String::new(),
                method: "",
            }),
        }
    }

    fn path_to_interface(&self, mut ty: TypeId, method: &MethodSelection) -> Option<String> {
        let (types, mut path) = (&self.program.types, String::new());
        for index in &method.via {
            let field = types.fields(types.element(ty).unwrap_or(ty)).get(*index as usize)?;
            if field.private_to.as_ref().is_some_and(|owner| owner != self.package) {
                return None;
            }
            path += &format!(".{}", field.name);
            ty = field.ty;
        }
        let is_data = matches!(types[ty].role, Some(Role::Error | Role::Context));
        (*types.kind(ty) == Kind::Interface && !is_data).then_some(path)
    }

    /// Whether it has its type by itself, and does not get it from the parameter.
    fn keeps_its_type(&self, argument: &Expr) -> bool {
        let types = &self.program.types;
        match (&argument.kind, argument.types) {
            (ExprKind::Constant { .. } | ExprKind::Complex | ExprKind::Function { .. }, _) => false,
            (ExprKind::Binary(_) | ExprKind::Unary(..), [ty]) if *types.kind(*ty) == Kind::Bool => {
                types[*ty].key == "bool"
            }
            (_, [_]) => !shifts_a_constant(argument),
            _ => false,
        }
    }
}

fn shifts_a_constant(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Unary(_, operand) => shifts_a_constant(operand),
        ExprKind::Binary(binary) => match binary.operator {
            Operator::Plain(BinaryOp::Shl | BinaryOp::Shr) if binary.left.constant().is_some() => true,
            _ => shifts_a_constant(&binary.left) || shifts_a_constant(&binary.right),
        },
        _ => false,
    }
}

/// Empty for what is not a constant.
fn constant_json(argument: &Expr) -> String {
    match argument.constant() {
        _ if argument.is_nil() => "null".to_owned(),
        Some(Const::Bool(value)) => value.to_string(),
        Some(Const::Int(value)) => value.to_string(),
        Some(Const::Float(value)) => serde_json::Value::from(*value).to_string(),
        Some(Const::Text(bytes)) => {
            str::from_utf8(bytes).map(|text| serde_json::Value::from(text).to_string()).unwrap_or_default()
        }
        _ => String::new(),
    }
}
