//! What the collector asks of its recorders.

use std::fmt;

/// The fields are the keys of the address file, which `docs/recording.md` explains.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub first: u32,
    pub rate: u32,
    pub depth: u32,
    pub elements: u32,
    pub text: u32,
    pub size: u32,
    pub calls: u32,
    pub trace: u32,
    pub queue: u32,
}

impl Settings {
    pub const DEFAULT: Self = Self {
        include: Vec::new(),
        exclude: Vec::new(),
        first: 250,
        rate: 50,
        depth: 12,
        elements: 100,
        text: 16 << 10,
        size: 256 << 10,
        calls: 200,
        trace: 500,
        queue: 8 << 20,
    };

    pub fn selects(&self, package: &str, function: &str) -> bool {
        let name = format!("{package}.{function}");
        let any = |patterns: &[String]| patterns.iter().any(|pattern| fits(pattern, &name));
        (self.include.is_empty() || any(&self.include)) && !any(&self.exclude)
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { include, exclude, first, rate, depth, elements, text, size, calls, trace, queue } = self;
        include.iter().try_for_each(|pattern| writeln!(out, "include={pattern}"))?;
        exclude.iter().try_for_each(|pattern| writeln!(out, "exclude={pattern}"))?;
        writeln!(out, "first={first}\nrate={rate}\ndepth={depth}\nelements={elements}\ntext={text}")?;
        writeln!(out, "size={size}\ncalls={calls}\ntrace={trace}\nqueue={queue}")
    }
}

fn fits(pattern: &str, name: &str) -> bool {
    let Some((before, last)) = pattern.rsplit_once('*') else { return pattern == name };
    let mut parts = before.split('*');
    let rest = name.strip_prefix(parts.next().unwrap_or_default());
    let rest = rest.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)));
    rest.is_some_and(|rest| rest.ends_with(last))
}

#[cfg(test)]
mod tests {
    use super::fits;

    #[test]
    fn a_star_is_any_text_and_the_rest_is_exact() {
        for pattern in ["shop/cart.Cart.Add", "*", "*.Add", "shop/*", "*cart.*.A*", "shop/cart.Cart.Add**"] {
            assert!(fits(pattern, "shop/cart.Cart.Add"), "{pattern}");
        }
        for pattern in ["", "Add", "*.Cart", "cart*", "*Add*Add", "shop/cart.Cart.Add*d"] {
            assert!(!fits(pattern, "shop/cart.Cart.Add"), "{pattern}");
        }
    }
}
