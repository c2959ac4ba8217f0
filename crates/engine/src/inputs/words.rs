//! What the code that a function reaches suggests for its inputs: literals, patterns, and quoted examples.

use std::collections::BTreeSet;

use ir::{Callee, Const, Function, FunctionId, GlobalId, Op, Operand, Program, Terminator, TypeId};
use regex_syntax::hir::Hir;

use super::documents::Notation;
use super::{pattern, samples};
use crate::reach::CallGraph;

const READERS: &[&str] = &["parse", "decode", "unmarshal", "atoi", "load", "read", "setstring", "valueof"];
/// In UTF-16, they have the same first half.
const SURROGATE_PAIRS: [&str; 2] = ["\u{1f600}", "\u{1f601}"];
const MOST_GLOBALS: usize = 8;
const MOST_WORDS: usize = 300;
const MOST_FUNCTIONS_READ: usize = 60;
const LONGEST_WORD: usize = 48;
/// How far before a function its comment is looked for.
const COMMENT_BYTES: usize = 1500;

#[derive(Default)]
pub struct Words {
    /// The one under test.
    pub function: Option<FunctionId>,
    /// It and those that it may run, the nearest first.
    pub functions: Vec<FunctionId>,
    /// The nearest functions' come first.
    pub texts: Vec<Vec<u8>>,
    /// Suggested by the names of the function and of the library calls that it reaches, and by its comment.
    pub examples: Vec<Vec<u8>>,
    pub patterns: Vec<Hir>,
    /// What the names of the nearest functions say that text is written in.
    pub notation: Option<Notation>,
    pub integers: Vec<i128>,
    pub floats: Vec<f64>,
    /// The methods called through interfaces.
    pub methods: BTreeSet<String>,
    /// The names of the fields that the nearest functions touch.
    pub fields: BTreeSet<String>,
    /// The structs of tables whose times of creation or change the code reads.
    pub dated: BTreeSet<TypeId>,
    /// Whether the code compares a password with its hash.
    pub checks_passwords: bool,
    /// What the code may ask of a database.
    pub questions: BTreeSet<String>,
    pub globals: Vec<GlobalId>,
    /// The types that interfaces are tested for.
    pub tested_types: Vec<TypeId>,
}

fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if list.len() < MOST_WORDS && !list.contains(&item) {
        list.push(item);
    }
}

pub(super) fn field_of<'p>(program: &'p Program, function: &Function, op: &Op) -> Option<&'p str> {
    let (Op::FieldAddress(object, index) | Op::Field(object, index)) = op else { return None };
    let (types, ty) = (&program.types, function.type_of(object));
    Some(&types.fields(types.element(ty).unwrap_or(ty)).get(*index as usize)?.name)
}

pub fn fields_used(program: &Program, id: FunctionId) -> impl Iterator<Item = &str> {
    program[id].instructions().filter_map(move |it| field_of(program, &program[id], &it.op))
}

/// The fields that the function assigns to.
pub(super) fn fields_written(program: &Program, id: FunctionId) -> impl Iterator<Item = &str> {
    let function = &program[id];
    let stores = function.instructions().filter_map(|instruction| match instruction.op {
        Op::Store(Operand::Local(address), _) => Some(address),
        _ => None,
    });
    let addresses: BTreeSet<_> = stores.collect();
    let is_stored_to = move |it: &&ir::Instruction| it.targets.iter().any(|local| addresses.contains(local));
    function.instructions().filter(is_stored_to).filter_map(move |it| field_of(program, function, &it.op))
}

impl Words {
    /// `functions` starts with the one under test.
    pub fn new(program: &Program, calls: &CallGraph, functions: &[FunctionId]) -> Self {
        let mut words =
            Self { function: functions.first().copied(), functions: functions.to_vec(), ..Self::default() };
        for function in functions.iter().take(8) {
            words.read_comment(program, *function);
        }
        functions.iter().take(1).for_each(|function| words.suggest(&program[*function].name));
        for function in functions.iter().take(MOST_FUNCTIONS_READ) {
            words.read_code(program, *function);
        }
        let mut names = functions.iter().take(MOST_FUNCTIONS_READ / 2).map(|it| &*program[*it].name);
        words.notation = names.find_map(Notation::named_in);
        words.checks_passwords = super::passwords::are_checked(program, functions);
        words.dated = super::database::dated_types(program, functions);
        let queries = functions.iter().flat_map(|function| program.database.calls_in(*function));
        words.questions = queries.flat_map(|it| program.database.questions(it)).map(str::to_owned).collect();
        words.fields.extend(
            functions
                .iter()
                .take(MOST_FUNCTIONS_READ / 2)
                .flat_map(|function| fields_used(program, *function))
                .map(str::to_owned),
        );
        let initializers: BTreeSet<FunctionId> = words
            .globals
            .iter()
            .take(MOST_GLOBALS)
            .flat_map(|global| calls.initializers_of(*global))
            .collect();
        let globals = words.globals.clone();
        initializers.into_iter().for_each(|initializer| words.read_code(program, initializer));
        words.globals = globals;
        // A pattern is often put together at run time from named parts.
        let package = functions.first().map(|function| &program[program.package_of(*function)].path);
        for constant in program.constants.iter().filter(|constant| Some(&constant.package) == package) {
            if let Const::Text(text) = &constant.value
                && !words.globals.is_empty()
            {
                words.read_text(text);
            }
        }
        words.globals.extend(super::implicit::hidden_globals(program, functions));
        words
    }

    fn suggest(&mut self, name: &str) {
        for sample in samples::texts_for(name).into_iter().flatten() {
            add(&mut self.examples, sample.as_bytes().to_vec());
        }
    }

    fn read_comment(&mut self, program: &Program, function: FunctionId) {
        let (text, start) =
            (program[program[function].file].text.as_bytes(), program[function].span.start as usize);
        let before =
            String::from_utf8_lossy(text.get(start.saturating_sub(COMMENT_BYTES)..start).unwrap_or_default());
        for line in before.lines().rev().take_while(|line| line.trim_start().starts_with(['/', '*'])) {
            for quoted in ['"', '`'].into_iter().flat_map(|quote| line.split(quote).skip(1).step_by(2)) {
                add(&mut self.examples, quoted.as_bytes().to_vec());
            }
        }
    }

    fn read_code(&mut self, program: &Program, function: FunctionId) {
        for block in &program[function].blocks {
            for instruction in &block.instructions {
                match &instruction.op {
                    Op::GlobalAddress(global) => add(&mut self.globals, *global),
                    Op::TypeIs(_, ty) => add(&mut self.tested_types, *ty),
                    Op::Call(call) | Op::Defer(call) => match &call.callee {
                        Callee::Method(_, name) => drop(self.methods.insert(name.clone())),
                        // Only a call that reads text says what text should look like.
                        Callee::External(name, _) | Callee::Intrinsic(_, name)
                            if READERS.iter().any(|verb| name.to_lowercase().contains(verb)) =>
                        {
                            self.suggest(name)
                        }
                        Callee::External(name, _) | Callee::Intrinsic(_, name)
                            if name.contains("Surrogate") =>
                        {
                            SURROGATE_PAIRS.iter().for_each(|text| self.read_text(text.as_bytes()))
                        }
                        _ => {}
                    },
                    _ => {}
                }
                instruction.op.operands().into_iter().for_each(|operand| self.read_operand(operand));
            }
            if let Terminator::Return(results) = &block.terminator {
                results.iter().for_each(|operand| self.read_operand(operand));
            }
        }
    }

    fn read_operand(&mut self, operand: &Operand) {
        match operand {
            Operand::Const(Const::Text(text), _) => self.read_text(text),
            Operand::Const(Const::Int(value), _) => {
                add(&mut self.integers, *value);
                if let Ok(byte @ b' '..=b'~') = u8::try_from(*value) {
                    add(&mut self.texts, vec![byte]);
                }
            }
            Operand::Const(Const::Float(value), _) => add(&mut self.floats, *value),
            _ => {}
        }
    }

    fn read_text(&mut self, text: &[u8]) {
        let is_message = text.iter().filter(|byte| **byte == b' ').count() > 2
            || text.windows(2).any(|pair| pair[0] == b'%' && pair[1].is_ascii_lowercase());
        match pattern::parse(text) {
            Some(pattern) => add(&mut self.patterns, pattern),
            None if !is_message && (1..=LONGEST_WORD).contains(&text.len()) => {
                add(&mut self.texts, text.to_vec())
            }
            None => {}
        }
    }
}
