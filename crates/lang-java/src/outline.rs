//! What the simplifier needs to know of a project's files, and of Java.

use api::{Error, Outline, Result, Vocabulary};
use ir::FileId;

use crate::source::Sources;

/// The JDK's own, and those of the libraries that tests are written with.
const PACKAGES: &str = "java.base. java.io. java.lang. java.math. java.net. java.nio. java.security. java.sql. \
    java.text. java.time. java.util. java.awt. java.beans. javax.crypto. javax.swing. \
    org.junit. org.mockito. org.opentest4j.";

pub(crate) fn outline(sources: &Sources, file: FileId) -> Result<Outline> {
    const DOING: &str = "reading a file's outline";
    let path = sources.scratch.path().join(format!("facts/{}.outline.json", file.0));
    let json = std::fs::read(path).map_err(|cause| Error::internal(DOING, cause))?;
    let mut outline: Outline =
        serde_json::from_slice(&json).map_err(|cause| Error::internal(DOING, cause))?;
    let text = &sources.program[file].text;
    if !text.is_ascii() {
        // The compiler counts UTF-16 units.
        let starts = text.char_indices().flat_map(|(at, it)| std::iter::repeat_n(at as u32, it.len_utf16()));
        let offsets: Vec<u32> = starts.collect();
        outline.map_positions(|at| offsets.get(at as usize).copied().unwrap_or(text.len() as u32));
    }
    Ok(outline)
}

pub(crate) fn vocabulary() -> Vocabulary {
    Vocabulary {
        keywords: "_ abstract assert boolean break byte case catch char class const continue default do double else \
            enum extends false final finally float for goto if implements import instanceof int interface long native \
            new null package private protected public return short static strictfp super switch synchronized this \
            throw throws transient true try void volatile while",
        words: include_str!("outline/words.txt"),
        phrases: include_str!("outline/phrases.txt"),
        literal_words: "true false null NaN Infinity UTF 8 16 16BE 16LE US ASCII ISO 8859 1 MD5 SHA 256 384 512 \
            HmacSHA1 HmacSHA256 AES RSA UTC GMT yyyy uuuu yy MMMM MMM MM M dd d EEE HH H hh mm ss SSS T Z X XXX \
            yyyyMMdd HHmmss yyyyMMddHHmmss",
        packages: PACKAGES.split_whitespace().map(str::to_owned).collect(),
    }
}
