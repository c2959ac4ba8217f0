//! Languages with nominal types, where a reference of any type is its object's identity.

use ir::{Kind, Op, Role, TypeId};

use super::encode::{Encoder, State};
use crate::term::{Sort, Term};

impl<'p> Encoder<'p> {
    /// `None` if the instruction means what it does in any language. Otherwise its first result, if known.
    pub fn object_step(
        &mut self,
        state: &mut State<'p>,
        op: &Op,
        values: &[Term],
        types: &[TypeId],
        targets: &[TypeId],
    ) -> Option<Option<Term>> {
        let program = self.program;
        let has_role = |ty: &TypeId, role| program.types[*ty].role == Some(role);
        let is_reference = |ty: &TypeId| {
            matches!(
                program.types.kind(*ty),
                Kind::Pointer(_) | Kind::Interface | Kind::Slice(_) | Kind::Map(..)
            )
        };
        Some(match (op, values) {
            _ if !program.types.nominal => return None,
            (Op::Box(_), &[object]) => Some(object).filter(|_| is_reference(&types[0])),
            (Op::TypeIs(_, ty), &[object]) => Some(self.instance_of(state, object, *ty)),
            (Op::Unbox(_), &[object]) => targets.first().filter(|to| is_reference(to)).map(|to| {
                let (fits, nil) = (self.instance_of(state, object, *to), self.terms.word(0));
                self.terms.ite(fits, object, nil)
            }),
            (Op::Load(_), _) if has_role(&types[0], Role::Immutable) => {
                Some(self.apply("content", self.sort(targets[0]), values))
            }
            (Op::Store(..), &[pointer, value]) if has_role(&types[0], Role::Immutable) => {
                // NaN would make the fact false.
                if !matches!(self.terms.sort(value), Sort::Float(_)) {
                    let content = self.apply("content", self.terms.sort(value), &[pointer]);
                    let fact = self.terms.equal(content, value);
                    self.assume(state, fact);
                }
                None
            }
            // These pass a reference around, and do not look inside its object.
            (Op::Copy(_) | Op::IsNil(_) | Op::Select(..) | Op::Alloc | Op::MakeMap, _) => return None,
            (Op::Call(ir::Call { callee: ir::Callee::Function(..), .. }), _) => return None,
            _ if types.first().is_some_and(|ty| has_role(ty, Role::Approximate)) => {
                state.memory.clear();
                None
            }
            _ => return None,
        })
    }

    fn instance_of(&mut self, state: &mut State<'p>, object: Term, ty: TypeId) -> Term {
        let types = &self.program.types;
        let test = |encoder: &mut Self, ty: TypeId| {
            encoder.apply(&format!("instance of {}", ty.0), Sort::Bool, &[object])
        };
        let fits = test(self, ty);
        let is_own =
            |name: &ir::TypeName| self.program.packages.iter().any(|package| package.path == name.package);
        // An object has one chain of classes. Only the project's own are known well enough to say so.
        if matches!(types.kind(ty), Kind::Pointer(_))
            && types[ty].role.is_none()
            && types[ty].name.as_ref().is_some_and(is_own)
        {
            for other in self
                .classes
                .clone()
                .into_iter()
                .filter(|other| !types.implements(ty, *other) && !types.implements(*other, ty))
            {
                let also = test(self, other);
                let both = self.terms.and(fits, also);
                let fact = self.terms.not(both);
                self.assume(state, fact);
            }
            if !self.classes.contains(&ty) {
                self.classes.push(ty);
            }
        }
        let present = self.terms.with_int(ir::BinaryOp::Ne, object, 0);
        self.terms.and(present, fits)
    }
}
