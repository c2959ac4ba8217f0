//! Breaks long statements into lines.

const WIDTH: usize = 100;
const CONTINUATION: usize = 8;
/// Items this short share their lines.
const SHORT_ITEM: usize = 16;

/// The lines of a statement, each with its indentation.
pub(super) fn wrap(code: &str, indent: usize) -> Vec<String> {
    let line = |code: &str| format!("{:indent$}{code}", "");
    if indent + code.len() <= WIDTH {
        return vec![line(code)];
    }
    let deeper = indent + CONTINUATION;
    let outside = outside_brackets(code);
    let find =
        |pattern: &'static str| outside.iter().copied().filter(move |at| code[*at..].starts_with(pattern));
    if let Some(at) = find(" = ").next().filter(|at| deeper + code.len() - at - 3 <= WIDTH) {
        return [vec![line(&code[..at + 2])], wrap(&code[at + 3..], deeper)].concat();
    }
    let links: Vec<_> = find(".").filter(|at| code[..*at].ends_with(')')).collect();
    if let Some(first) = links.first() {
        let ends = links[1..].iter().copied().chain([code.len()]);
        let rest = links.iter().zip(ends).flat_map(|(start, end)| wrap(&code[*start..end], deeper));
        return wrap(&code[..*first], indent).into_iter().chain(rest).collect();
    }
    let is_group =
        |at: &usize| code[*at..].starts_with(['(', '{']) && !code[at + 1..].starts_with([')', '}']);
    let Some(open) = outside.iter().copied().rfind(is_group) else { return vec![line(code)] };
    let inside = &code[open + 1..];
    let commas = outside_brackets(inside).into_iter().filter(|at| inside[*at..].starts_with(", "));
    let (mut items, mut start) = (Vec::new(), 0);
    for comma in commas {
        items.push(&inside[start..=comma]);
        start = comma + 2;
    }
    items.push(&inside[start..]);
    let shares = deeper + inside.len() <= WIDTH || items.iter().all(|item| item.len() <= SHORT_ITEM);
    let mut lines = vec![line(&code[..=open])];
    for (index, item) in items.into_iter().enumerate() {
        match lines.last_mut().filter(|last| shares && index > 0 && last.len() + item.len() < WIDTH) {
            Some(last) => *last += &format!(" {item}"),
            None => lines.extend(wrap(item, deeper)),
        }
    }
    lines
}

/// The offsets that are in no bracket or literal, up to a closing bracket that has no opening one.
fn outside_brackets(code: &str) -> Vec<usize> {
    let mut offsets = naming::code::outside_brackets(code);
    let end = offsets.iter().position(|at| code[*at..].starts_with([')', '}', ']']));
    offsets.truncate(end.unwrap_or(offsets.len()));
    offsets
}

#[cfg(test)]
mod tests {
    use super::wrap;

    #[test]
    fn a_chain_breaks_at_its_links_and_never_inside_a_literal() {
        let text = format!("\"{}\"", "a, b).c(".repeat(9));
        let lines = wrap(&format!("Parcel parcel = Parcel.builder().note({text}).grams(1).build();"), 0);
        let note = format!("        .note({text})");
        assert_eq!(
            lines,
            ["Parcel parcel = Parcel.builder()", &note, "        .grams(1)", "        .build();"]
        );
    }
}
