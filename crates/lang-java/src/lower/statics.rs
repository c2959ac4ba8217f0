//! Notes the calls of static methods, which a test might mock.

use super::context::Lowerer;
use super::tree::{Constant, NodeId, NodeKind};
use crate::patches::{Selector, StaticCall, StaticMethod};

impl Lowerer<'_> {
    /// The call is the next to be emitted.
    pub fn note_static_call(&mut self, id: NodeId) {
        let NodeKind::Call(_, symbol, args, ..) = &self.node(id).kind else { return };
        let symbol = self.symbol(*symbol);
        let Some(owner) = self.classes.class_id(self.ty(symbol.owner)) else { return };
        let declared = symbol.result.map(|ty| self.ty(ty));
        let is_generic = self.classes.method(owner, symbol.signature()).is_some_and(|it| it.generic);
        let result = declared.map(|declared| if is_generic { self.node_type(id) } else { declared });
        let selector = |index: usize| {
            let arg = self.node(self.bare(*args.get(index).filter(|_| result != declared)?));
            match &arg.kind {
                NodeKind::Constant(Constant::Text(units)) => {
                    String::from_utf16(units).ok().map(Selector::Text)
                }
                NodeKind::ClassLiteral => {
                    let class = self.classes.class_of(result?)?;
                    let literal = format!("{}.class", class.simple_name());
                    self.source(arg.range).ends_with(&literal).then_some(Selector::Class(class.ty))
                }
                _ => None,
            }
        };
        let method = StaticMethod {
            owner,
            name: symbol.name.clone(),
            signature: symbol.signature().to_owned(),
            params: symbol.params.iter().map(|ty| self.ty(*ty)).collect(),
            selectors: (0..symbol.params.len()).map(selector).collect(),
        };
        let (function, place) = (self.function_of(symbol), (self.frame.id, self.frame.body.span));
        self.static_calls.push(StaticCall { method, function, result, place });
    }
}
