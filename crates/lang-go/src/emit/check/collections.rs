//! Assertions about the elements of lists, maps and channels.

use api::Part;
use ir::TypeId;

use super::{MOST_ITEMS, Rows, Subject, inside, known, length, lengths};
use crate::emit::input::all_equal;
use crate::emit::scalar::Position;
use crate::emit::table::{Fit, Table};

impl Table<'_> {
    /// Checks a sequence's length, then its first elements. `check` is told which rows have the element.
    pub(super) fn check_each(
        &mut self,
        subject: &Subject,
        lengths: &[Option<usize>],
        mut check: impl FnMut(&mut Self, usize, &[bool]) -> Fit<()>,
    ) -> Fit<()> {
        let longest = lengths.iter().flatten().copied().max().unwrap_or(0);
        self.compare_lengths(subject, lengths, "Fatalf")?;
        for index in 0..longest.min(MOST_ITEMS[usize::from(lengths.len() > 1)]) {
            let reached: Vec<_> = lengths.iter().map(|length| length.is_some_and(|it| it > index)).collect();
            let ((), lines) = self.apart(|table| check(table, index, &reached))?;
            match lengths.iter().flatten().all(|length| *length > index) {
                true => self.lines.extend(lines),
                false => self.only_if(&format!("len({}) > {index}", subject.code), &lines),
            }
        }
        Ok(())
    }

    pub(super) fn check_entries(
        &mut self,
        subject: &Subject,
        rows: &Rows,
        key: TypeId,
        element: TypeId,
    ) -> Fit<()> {
        self.compare_lengths(subject, &lengths(rows), "Fatalf")?;
        let longest = known(rows).filter_map(length).max().unwrap_or(0);
        for index in 0..longest.min(MOST_ITEMS[0]) {
            let keys = inside(rows, &Part::Key(index));
            let is_everywhere = known(rows).all(|map| length(map) > Some(index)) && all_equal(known(&keys));
            let literal = known(&keys)
                .next()
                .and_then(|it| self.package.scalar(it.unprinted(), key, Position::Typed, false));
            if let Some(literal) = literal.filter(|_| is_everywhere && self.package.is_scalar(key)) {
                self.check(&subject.index(&literal, element), &inside(rows, &Part::Entry(index)))?;
            }
        }
        Ok(())
    }

    pub(super) fn check_channel(
        &mut self,
        subject: &Subject,
        rows: &Rows,
        element: TypeId,
        can_receive: bool,
    ) -> Fit<()> {
        self.guarded_unless_input(subject, rows, |table, rows| {
            let lengths = lengths(rows);
            table.compare_lengths(subject, &lengths, "Fatalf")?;
            let shortest = lengths.iter().flatten().copied().min().unwrap_or(0);
            for index in (0..shortest.min(MOST_ITEMS[0])).filter(|_| can_receive) {
                let name = table.local(&["sent", "next"]);
                let item = Subject::new(&name, &format!("<-{}", subject.label), "wantSent", element);
                let ((), lines) =
                    table.apart(|table| table.check(&item, &inside(rows, &Part::Item(index))))?;
                if lines.is_empty() {
                    break;
                }
                table.lines.push(format!("{name} := <-{}", subject.code));
                table.lines.extend(lines);
            }
            Ok(())
        })
    }
}
