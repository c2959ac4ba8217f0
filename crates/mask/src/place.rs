//! Where a value is in a record, and what that says of it.

use crate::field::{Hint, Meaning, Owner, meaning};
use crate::{Kind, Rule, Rules};

#[derive(Clone, Copy)]
pub struct Place<'a> {
    name: &'a str,
    outer: Option<&'a Place<'a>>,
    /// Part of the function's name, which rules can match but reports leave out.
    is_function: bool,
    /// Its name is a key of a map that was itself masked.
    pub is_private: bool,
    pub meaning: Meaning,
    pub hint: Hint,
    pub is_kept: bool,
}

/// What the other fields of an object, or the other parameters of a function, say of a vague one, such as `name`.
#[derive(Clone, Copy, Default)]
pub struct Siblings {
    are_personal: bool,
    are_wares: bool,
    /// Beside a user, a `pass` is a password.
    have_user: bool,
}

impl Siblings {
    pub fn of<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        names.map(|name| (name, meaning(name))).fold(Self::default(), |all, (name, one)| Self {
            are_personal: all.are_personal || one.marks_person(),
            are_wares: all.are_wares || one.marks_wares,
            have_user: all.have_user
                || name.eq_ignore_ascii_case("user")
                || one.hint == Hint::Sure(Kind::Username),
        })
    }

    pub fn hint(self, owner: Owner) -> Hint {
        match (owner, self.are_personal, self.are_wares) {
            (Owner::Person, ..) | (Owner::Unknown, true, false) => Hint::Sure(Kind::Name),
            (Owner::Thing, false, _) => Hint::Business,
            (Owner::Unknown, false, true) => Hint::None,
            _ => Hint::Maybe(Kind::Name),
        }
    }
}

impl<'a> Place<'a> {
    pub const ROOT: Self = Self {
        name: "",
        outer: None,
        is_function: true,
        is_private: false,
        meaning: Meaning::NONE,
        hint: Hint::None,
        is_kept: false,
    };

    /// The place of a method's receiver, given that of its type's name.
    pub fn receiver(self) -> Self {
        Self { is_function: false, ..self }.typed(self.name)
    }

    /// The place of a type's or a function's name. It says whose things its parameters are, but not what.
    pub fn function(outer: Option<&'a Self>, name: &'a str, rules: &Rules) -> Self {
        let owner = meaning(name).owner.or(outer.map_or(Owner::Unknown, |outer| outer.meaning.owner));
        let (hint, is_kept) = outer.map_or((Hint::None, false), |outer| (outer.hint, outer.is_kept));
        let meaning = Meaning { owner, ..Meaning::NONE };
        Self { name, outer, is_function: true, is_private: false, meaning, hint, is_kept }.ruled(rules)
    }

    /// `siblings` is called only if it matters.
    pub fn field(&'a self, name: &'a str, siblings: impl FnOnce() -> Siblings, rules: &Rules) -> Self {
        let mut meaning = meaning(name);
        let holds_secrets = matches!(self.hint, Hint::Sure(Kind::Password | Kind::Token));
        let hint = match (self.hint, meaning.hint) {
            (Hint::Ruled(_), _) => self.hint,
            (
                Hint::Maybe(Kind::Card | Kind::Name) | Hint::Sure(Kind::Card | Kind::Address | Kind::Name),
                _,
            ) if meaning.is_bare_name => Hint::Sure(Kind::Name),
            _ if meaning.is_bare_name => siblings().hint(self.meaning.owner),
            (_, Hint::Maybe(Kind::Password)) if siblings().have_user => Hint::Sure(Kind::Password),
            // What holds a card is a card: `card.number`, `phones.work`, `password.String`.
            (Hint::Maybe(kind @ (Kind::Card | Kind::Account | Kind::Address)), _)
                if name.eq_ignore_ascii_case("number") =>
            {
                Hint::Sure(kind)
            }
            _ if meaning.is_neutral => self.hint,
            (Hint::Sure(_), Hint::None) if holds_secrets || self.meaning.is_plural => self.hint,
            (Hint::Maybe(Kind::Token), Hint::None) if self.meaning.is_plural => self.hint,
            (Hint::Sure(Kind::Name) | Hint::Maybe(Kind::Name), _) if is_part_of_name(name) => {
                Hint::Sure(Kind::Name)
            }
            (_, own) => own,
        };
        if meaning.is_neutral {
            meaning.owner = self.meaning.owner;
        }
        let is_kept = self.is_kept;
        Self { name, outer: Some(self), is_function: false, is_private: false, meaning, hint, is_kept }
            .ruled(rules)
    }

    /// The same place, for a value of which something else says more.
    pub fn told(self, hint: Hint) -> Self {
        if matches!(self.hint, Hint::Ruled(_)) { self } else { Self { hint, ..self } }
    }

    /// The same place, for a value of this type.
    pub fn typed(mut self, name: &str) -> Self {
        let of_type = meaning(name.rsplit(['.', '$', '*']).next().unwrap_or(name));
        self.meaning.owner = of_type.owner.or(self.meaning.owner);
        if self.hint == Hint::None && of_type.hint.kind().is_some() { self.told(of_type.hint) } else { self }
    }

    /// Where a rule and a keep-list name the same field, it is masked.
    fn ruled(mut self, rules: &Rules) -> Self {
        if rules.keep_fields.iter().any(|pattern| pattern.matches(self.names())) {
            self.is_kept = true;
        }
        for rule in &rules.rules {
            if let Rule::Field(pattern, kind) = rule
                && pattern.matches(self.names())
            {
                (self.hint, self.is_kept) = (Hint::Ruled(*kind), false);
            }
        }
        self
    }

    fn outwards(&self) -> impl Iterator<Item = &Place<'_>> {
        std::iter::successors(Some(self), |place| place.outer)
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.outwards().map(|place| place.name)
    }

    /// Such as `order.Customer.Email`. What may be a value and not a name is `*`.
    pub fn path(&self) -> String {
        let shown = |place: &Place<'_>| {
            let is_name = place.name.len() <= 40
                && place.name.starts_with(|first: char| !first.is_numeric())
                && place.name.chars().all(|letter| letter.is_alphanumeric() || "_-".contains(letter));
            if is_name && !place.is_private { place.name.to_owned() } else { "*".to_owned() }
        };
        let mut names: Vec<_> = self.outwards().take_while(|place| !place.is_function).map(shown).collect();
        names.reverse();
        names.join(".")
    }
}

fn is_part_of_name(name: &str) -> bool {
    ["first", "last", "given", "family", "middle"].iter().any(|part| name.eq_ignore_ascii_case(part))
}
