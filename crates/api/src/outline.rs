//! What a front end tells the simplifier about source text.

use serde::Deserialize;

/// The start and end of a part of [`ir::File::text`], in bytes.
pub type Extent = (u32, u32);

/// The same number in every file of a project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
pub struct SymbolId(pub u32);

/// What the compiler knows of one file's names, declarations and statements.
///
/// The empty outline is a safe one: a name that it does not vouch for is hidden.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Outline {
    /// The starts of the names that resolve to the language or its standard library.
    pub standard: Vec<u32>,
    /// The starts of the names that resolve to a type, member, function, global or constant of the project.
    pub uses: Vec<(u32, SymbolId)>,
    /// In source order. Local ones are left out.
    pub declarations: Vec<Declaration>,
    /// The statements that can be taken out of their blocks with no harm to the syntax.
    pub statements: Vec<Statement>,
}

impl Outline {
    /// For a compiler that counts something other than bytes.
    pub fn map_positions(&mut self, offset: impl Fn(u32) -> u32) {
        let declared =
            self.declarations.iter_mut().flat_map(|it| [&mut it.extent].into_iter().chain(&mut it.body));
        let extents =
            declared.chain(self.statements.iter_mut().flat_map(|it| [&mut it.extent, &mut it.subject]));
        let starts = self.standard.iter_mut().chain(self.uses.iter_mut().map(|(start, _)| start));
        starts.chain(extents.flat_map(|(start, end)| [start, end])).for_each(|at| *at = offset(*at));
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Declaration {
    pub extent: Extent,
    pub declares: Vec<SymbolId>,
    /// The class or group that it is written in, as an index into [`Outline::declarations`].
    pub parent: Option<u32>,
    /// What may be left out for want of room: the inside of a function's braces, or an initial value.
    pub body: Option<Extent>,
    /// The type or global that it helps to make or describe, as a constructor, field, constant or assignment.
    pub serves: Option<SymbolId>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Statement {
    pub extent: Extent,
    pub kind: StatementKind,
    /// The function that a call names, or what an assignment writes to.
    pub subject: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StatementKind {
    /// A call of a logger that returns.
    Log,
    /// A call that prints to the standard output or error.
    Print,
    Assign,
    /// Declares local variables.
    Declare,
}

/// The words that belong to a language and its tools, and so say nothing about a project.
/// Each list of words is parted by white space.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    /// Reserved, so that no project can declare them.
    pub keywords: &'static str,
    /// Names from the standard library and the test libraries, bare or as `errors.Is`, and words of the tools'
    /// messages. They are shown in text that has no [`Outline`], unless the project uses them as its own.
    pub words: &'static str,
    /// The fixed parts of the compiler's and the runtime's messages, one to a line.
    pub phrases: &'static str,
    /// A string literal with no words but these means something to the library: a date's layout, a charset.
    pub literal_words: &'static str,
    /// The paths of standard packages. One that ends with a dot stands for all that start so.
    pub packages: Vec<String>,
}
