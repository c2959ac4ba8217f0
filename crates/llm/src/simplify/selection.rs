//! Chooses what to show: a function, then the declarations that it needs, nearest first, while there is room.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use api::Extent;
use ir::{Edge, FileId, FunctionId, SiteKind};

use super::TARGET_MARK;
use super::excerpt::{self, Cut, holds};
use super::index::{DeclarationId, Index};
use super::prune::Pruner;
use super::tokens::Token;

/// In tokens of source. The function itself, and those on the way to the target, are shown at any size.
const ROOM: usize = 900;
/// A body is left out if it is larger than this, divided by its distance.
const LARGEST_BODY: usize = 500;
/// In steps from the function: a callee's callee is shown whole, and what lies further off by its signature.
const FURTHEST_BODY: u32 = 2;
const FURTHEST: u32 = 5;

/// Tokens that are ready to be hidden.
pub struct Excerpt<'a> {
    pub file: FileId,
    pub tokens: Vec<Token<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    /// It is named by text that is shown.
    Named,
    /// It only serves a type or a global that is.
    Serving,
}

pub struct Selection<'s, 'a> {
    index: &'s Index<'a>,
    target: Option<Edge>,
    route: Vec<FunctionId>,
    /// What is cut from each, apart from the declarations inside it.
    chosen: BTreeMap<DeclarationId, Vec<Cut>>,
    /// The chosen ones that have no parent, in the order chosen.
    roots: Vec<DeclarationId>,
    /// By distance, then in the order met.
    pending: BinaryHeap<Reverse<(u32, Need, usize, DeclarationId)>>,
    met: usize,
    room: usize,
}

impl<'s, 'a> Selection<'s, 'a> {
    /// The function, which is no closure, and its context.
    pub fn of(index: &'s Index<'a>, id: FunctionId, target: Option<Edge>) -> (Excerpt<'a>, Vec<Excerpt<'a>>) {
        let site = target.map(Edge::site);
        let route = site.map(|site| index.route(id, index.program[site].function)).unwrap_or_default();
        let (chosen, roots, pending) = Default::default();
        let mut this = Self { index, target, route, chosen, roots, pending, met: 0, room: ROOM };
        let function = &index.program[id];
        let (file, extent) = (function.file, (function.span.start, function.span.end));
        let mut cuts = this.cuts_in(file, extent);
        let own_site = site.filter(|site| index.program[*site].function == id);
        // The start of a function is no goal that the rest could be weighed against.
        let goal = own_site.filter(|site| index.program[*site].kind != SiteKind::Entry);
        this.pruner(file, extent).drop_assignments(id, goal, &mut cuts);
        let shown = this.excerpt(file, extent, cuts);

        let own = index.declaration_of(id);
        for step in this.route.clone().into_iter().rev().filter_map(|function| index.declaration_of(function))
        {
            if Some(step) != own {
                this.choose(step, this.cuts_in(step.0, index.declaration(step).extent), 1);
            }
        }
        if let Some(own) = own {
            // A member is listed in its class. Anything else would only be said twice.
            if index.parent(own).is_some() || index.declaration(own).extent != extent {
                this.choose(own, this.elision(own), 0);
            }
            this.chosen.entry(own).or_default();
        }
        this.follow(file, &shown.tokens, 1);
        while let Some(Reverse((distance, need, _, id))) = this.pending.pop() {
            this.consider(id, need, distance);
        }
        let whole = |root: &DeclarationId| {
            this.excerpt(root.0, index.declaration(*root).extent, this.all_cuts(*root))
        };
        (shown, this.roots.iter().map(whole).collect())
    }

    fn consider(&mut self, id: DeclarationId, need: Need, distance: u32) {
        if self.chosen.contains_key(&id) {
            return;
        }
        let declaration = self.index.declaration(id);
        let text = &self.index.program[id.0].text;
        let is_value = declaration.body.is_some_and(|body| !text[..body.0 as usize].ends_with('{'));
        let outer = std::iter::successors(self.index.parent(id), |id| self.index.parent(*id));
        let outer_size: usize =
            outer.filter(|it| !self.chosen.contains_key(it)).map(|it| self.size(it, &[])).sum();
        let Some(room) = self.room.checked_sub(outer_size) else { return };
        let whole = (is_value || need == Need::Named && distance <= FURTHEST_BODY).then(|| {
            (
                self.cuts_in(id.0, declaration.body.map(|_| declaration.extent).unwrap_or_default()),
                room.min(LARGEST_BODY / distance as usize),
            )
        });
        for (cuts, limit) in whole.into_iter().chain([(self.elision(id), room)]) {
            let size = self.size(id, &cuts);
            if size <= limit {
                self.room = room - size;
                return self.choose(id, cuts, distance);
            }
        }
    }

    /// Takes the declaration with those around it, and queues what they need.
    fn choose(&mut self, id: DeclarationId, cuts: Vec<Cut>, distance: u32) {
        if self.chosen.contains_key(&id) {
            return;
        }
        match self.index.parent(id) {
            Some(parent) => self.choose(parent, Vec::new(), distance),
            None => self.roots.push(id),
        }
        self.follow(id.0, &self.own_tokens(id, &cuts), distance + 1);
        for symbol in &self.index.declaration(id).declares {
            for servant in self.index.servants.get(symbol).into_iter().flatten() {
                self.queue(*servant, Need::Serving, distance + 1);
            }
        }
        self.chosen.insert(id, cuts);
    }

    fn follow(&mut self, file: FileId, tokens: &[Token], distance: u32) {
        let index = self.index;
        let symbols =
            tokens.iter().filter(|it| it.is_word()).flat_map(|it| index.used_at(file, it.start as u32));
        for id in symbols.filter_map(|symbol| index.declared.get(&symbol)) {
            self.queue(*id, Need::Named, distance);
        }
    }

    fn queue(&mut self, id: DeclarationId, need: Need, distance: u32) {
        if distance <= FURTHEST {
            self.met += 1;
            self.pending.push(Reverse((distance, need, self.met, id)));
        }
    }

    /// Logging, printing and the target's mark.
    fn cuts_in(&self, file: FileId, extent: Extent) -> Vec<Cut> {
        let program = self.index.program;
        let mut cuts = self.pruner(file, extent).quieten(&self.index.functions_in(file, extent), &self.route);
        if let Some(site) = self.target.map(|edge| &program[edge.site()])
            && program[site.function].file == file
            && holds(extent, site.span.start)
        {
            cuts.push(((site.span.start, site.span.start), TARGET_MARK));
        }
        cuts
    }

    fn pruner(&self, file: FileId, extent: Extent) -> Pruner<'s> {
        Pruner { program: self.index.program, outline: &self.index.outlines[file.index()], extent }
    }

    fn elision(&self, id: DeclarationId) -> Vec<Cut> {
        self.index.declaration(id).body.map(|body| (body, "...")).into_iter().collect()
    }

    fn children(&self, id: DeclarationId) -> impl Iterator<Item = (DeclarationId, Extent)> {
        let children = self.index.declarations(id.0).filter(move |(_, it)| it.parent == Some(id.1));
        children.map(|(child, it)| (child, it.extent))
    }

    /// Without the declarations inside it.
    fn own_tokens(&self, id: DeclarationId, cuts: &[Cut]) -> Vec<Token<'a>> {
        let cuts = self.children(id).map(|(_, extent)| (extent, "")).chain(cuts.iter().copied());
        excerpt::remaining(&self.index.program[id.0].text, self.index.declaration(id).extent, cuts.collect())
    }

    fn size(&self, id: DeclarationId, cuts: &[Cut]) -> usize {
        self.own_tokens(id, cuts).iter().filter(|token| !token.is_gap()).count()
    }

    fn all_cuts(&self, id: DeclarationId) -> Vec<Cut> {
        let inner = self.children(id).flat_map(|(child, extent)| match self.chosen.contains_key(&child) {
            true => self.all_cuts(child),
            false => vec![(extent, "")],
        });
        inner.chain(self.chosen[&id].iter().copied()).collect()
    }

    fn excerpt(&self, file: FileId, extent: Extent, cuts: Vec<Cut>) -> Excerpt<'a> {
        let text = &self.index.program[file].text;
        Excerpt { file, tokens: excerpt::tidy(text, extent.0, excerpt::remaining(text, extent, cuts)) }
    }
}
