//! The options of a build's javac that matter to Pathsmith's.

/// The oldest language level that every supported JDK compiles.
pub(crate) const OLDEST_RELEASE: u32 = 8;

/// `is_exact` tells `--release` from `-source`. Of the build's `arguments`, those that change what compiles are kept.
pub(crate) fn language(release: u32, is_exact: bool, arguments: &[&str]) -> Vec<String> {
    let number = release.max(OLDEST_RELEASE).to_string();
    let mut options = match is_exact {
        true => vec!["--release", &number],
        false => vec!["-source", &number, "-target", &number],
    };
    let mut arguments = arguments.iter().copied();
    while let Some(argument) = arguments.next() {
        match argument.split('=').next() {
            Some("--enable-preview" | "-parameters") => options.push(argument),
            Some("--add-exports" | "--add-modules") if argument.contains('=') => options.push(argument),
            Some("--add-exports" | "--add-modules") => {
                options.extend([argument].into_iter().chain(arguments.next()))
            }
            _ => {}
        }
    }
    options.into_iter().map(str::to_owned).collect()
}

/// `path` is where the annotation processors are, if there are any.
pub(crate) fn processors(path: Option<String>, arguments: &[&str]) -> Vec<String> {
    let Some(path) = path.filter(|_| !arguments.contains(&"-proc:none")) else {
        return vec!["-proc:none".to_owned()];
    };
    let named = arguments.windows(2).filter(|pair| pair[0] == "-processor").flatten();
    let settings = arguments.iter().filter(|it| it.starts_with("-A"));
    ["-processorpath".to_owned(), path]
        .into_iter()
        .chain(named.chain(settings).map(|it| it.to_string()))
        .collect()
}
