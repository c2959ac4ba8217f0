//! Realistic values, chosen by the name of a parameter, field or function. All are made up.

/// 2025-03-14 10:30 UTC. It lies in the past, so that a comparison with the clock stays as it is.
pub const MOMENT: i64 = 1_741_948_200;

/// Words that may occur in a name, and text that suits it.
const TEXTS: &[(&[&str], &[&str])] = &[
    (&["firstname", "givenname"], &["Ada", "Grace"]),
    (&["lastname", "surname", "familyname"], &["Lovelace", "Hopper"]),
    (&["classname"], &["java.lang.String", "int", "java.util.Map.Entry", "java.lang.String[]"]),
    (&["methodname"], &["toString", "length", "getMessage", "valueOf"]),
    (&["fieldname"], &["value", "MAX_VALUE", "TYPE"]),
    (&["algorithm"], &["SHA-256", "MD5", "HmacSHA256", "AES"]),
    (&["street", "detailaddress", "postaladdress"], &["12 Harbour Road"]),
    (&["city", "town"], &["Leeds", "Porto"]),
    (&["province", "county"], &["Yorkshire"]),
    (&["postcode", "zipcode"], &["10115"]),
    (&["avatar", "icon", "image", "logo", "photo", "pic"], &["logo.png"]),
    (&["keyword"], &["kettle", "lamp"]),
    (&["sn"], &["202503140001"]),
    (&["mail", "emailaddress"], &["ada@example.com", "orders+eu@example.org"]),
    (&["phone", "mobile", "phonenumber"], &["+1-202-555-0143"]),
    (
        &["url", "uri", "link", "endpoint", "href"],
        &["https://example.com/orders?page=2", "/orders/42", "http://user@example.org:8080/a#b"],
    ),
    (&["cidr", "ipnet", "subnet"], &["192.0.2.0/24", "2001:db8::/32"]),
    (&["mask"], &["255.255.255.0", "ffffff00"]),
    (&["ip", "ipaddress"], &["192.0.2.1", "2001:db8::1"]),
    (&["host", "domain", "addr"], &["example.com", "example.com:8080", "192.0.2.1:80"]),
    (&["path", "file", "dir"], &["report.txt", "reports/march.csv"]),
    (&["uuid", "guid"], &["3f2b8c1e-7d4a-4e6b-9a15-0c8d2e7f6b31"]),
    (&["version", "semver"], &["1.2.3", "v2.0.0-rc.1+build.5", "0.4"]),
    (&["duration", "timeout", "interval", "ttl"], &["1h30m", "250ms", "5s"]),
    (&["zone", "location", "tz"], &["UTC", "Europe/Paris"]),
    (&["layout"], &["2006-01-02"]),
    (&["regex", "regexp"], &["[a-z]+", ","]),
    (&["pattern"], &["yyyy-MM-dd", "0.00", "[a-z]+"]),
    (&["charset", "encoding"], &["UTF-8"]),
    (&["date", "day", "time"], &["2025-03-14", "2025-03-14T10:30:00Z", "10:30"]),
    (
        &["json", "unmarshal", "payload", "body"],
        &[r#"{"id":1,"name":"widget"}"#, r#""12.5""#, "[1,2]", "null", "12.5", "{}"],
    ),
    (&["base64"], &["aGVsbG8=", "e30", "aGVsbG8"]),
    (&["hex"], &["c0ffee", "0A1B"]),
    (&["csv", "list", "slice"], &["a,b", "1,2,3", "true,false", "a=1,b=2"]),
    (&["bool"], &["true", "false"]),
    (&["float", "decimal", "price", "amount", "rate"], &["12.50", "-0.75", "1e3"]),
    (&["int", "uint", "atoi", "number", "count", "size", "num"], &["42", "7", "-3"]),
    (&["currency"], &["EUR", "USD"]),
    (&["country", "region"], &["DE", "US"]),
    (&["lang", "locale"], &["en-US", "de"]),
    (&["method", "verb"], &["GET", "POST"]),
    (&["sku", "product", "article"], &["SKU-1042", "SKU-2210"]),
    (&["authorization"], &["Bearer example-token"]),
    (&["token", "secret", "password"], &["example-secret"]),
    (&["user", "owner", "customer", "author"], &["ada", "grace"]),
    (&["id", "ref", "code"], &["A-1001", "B-2002"]),
    (&["key", "name", "label", "title", "tag"], &["alpha", "beta"]),
    (&["short", "char", "letter"], &["a", "b"]),
    (&["sep", "separator", "delim"], &[",", "/"]),
    (&["message", "msg", "text", "note", "usage", "reason", "description", "comment"], &["a short note"]),
];

pub const PLAIN_TEXTS: &[&str] = &["alpha", "beta", "hello world", "42"];

/// For a search that has nothing better to go on.
pub const ODD_TEXTS: &[&str] = &[
    "",
    " ",
    "a",
    "A",
    "0",
    "1",
    "-1",
    "1.5",
    "0.001",
    "100",
    "007",
    "1e3",
    "99999999999999999999",
    "true",
    "EUR",
    "Größe",
    "日本",
    "\n",
    "\t",
    "\"",
    "'",
    "`",
    "\\",
    ",",
    ".",
    "-",
    "=",
    ":",
    "/",
    "*",
    "%",
    "a b",
    "a,b",
    "a=b",
    "a\nb",
    "{}",
    "[]",
];

const NUMBERS: &[(&[&str], &[i128])] = &[
    (&["cents", "amount", "price", "total", "balance", "cost", "fee"], &[2500, 12_990, 499]),
    (&["unscaled"], &[1250, 4990, 75]),
    (&["scale"], &[2]),
    (&["year"], &[2025, 1999]),
    (&["month", "hour", "week"], &[3, 10]),
    (&["width", "height"], &[200, 80]),
    (&["index", "idx", "pos", "offset", "start", "row", "column", "series", "item"], &[0, 1]),
    (&["type", "style", "mode"], &[1, 2]),
    (&["statuscode"], &[200, 404]),
    (&["status", "state", "flag", "gender"], &[1, 0, 2]),
    (&["pagesize"], &[10, 5]),
    (&["page"], &[1, 2]),
    (&["quantity", "qty"], &[2, 1, 3]),
    (&["percent", "rate", "discount"], &[15, 50]),
    (&["port"], &[8080, 443]),
    (&["age", "days"], &[30, 7]),
    (&["id", "ids"], &[1001, 42]),
    (&["bytes", "size", "limit", "max", "capacity"], &[10, 1024, 100]),
    (&["base", "radix"], &[10, 16]),
];

pub const PLAIN_NUMBERS: &[i128] = &[2, 3, 5, 1, 7, 10, 12, 42];

/// Splits `orderID` and `order_id` into lower-case words.
pub fn words_in(name: &str) -> Vec<String> {
    let characters: Vec<char> = name.chars().collect();
    let mut words = vec![String::new()];
    for (at, character) in characters.iter().enumerate() {
        let after_lower = at > 0 && !characters[at - 1].is_uppercase();
        let before_lower = characters.get(at + 1).is_some_and(|next| next.is_lowercase());
        if !character.is_alphanumeric() || character.is_uppercase() && (after_lower || before_lower) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| character.is_alphanumeric()) {
            word.extend(character.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// The rows that suit a name, those for its last two words together first, and then for its last word.
fn suiting<T>(table: &'static [(&[&str], &[T])], name: &str) -> Vec<&'static [T]> {
    // Short keys would turn up inside unrelated words.
    let suits = |word: &str, key: &str| {
        word.trim_end_matches(char::is_numeric) == key || key.len() > 3 && word.contains(key)
    };
    let rows = |word: String| table.iter().filter(move |(keys, _)| keys.iter().any(|key| suits(&word, key)));
    // The types of a method's parameters say nothing of its result.
    let words =
        words_in(name.rsplit_once('(').filter(|_| name.ends_with(')')).map_or(name, |(bare, _)| bare));
    let pair = words.last_chunk::<2>().map(|pair| pair.concat());
    let joined = table.iter().filter(|(keys, _)| keys.iter().any(|key| Some(*key) == pair.as_deref()));
    joined.chain(words.into_iter().rev().flat_map(rows)).map(|(_, samples)| *samples).collect()
}

pub fn texts_for(name: &str) -> Vec<&'static [&'static str]> {
    suiting(TEXTS, name)
}

pub fn is_path(name: &str) -> bool {
    words_in(name).iter().any(|word| ["path", "file", "filename"].contains(&word.as_str()))
}

pub fn numbers_for(name: &str) -> Option<&'static [i128]> {
    if counts_rows(name) { Some(&[1]) } else { suiting(NUMBERS, name).first().copied() }
}

/// Whether a method of this name that returns a number tells how many rows it changed.
pub fn counts_rows(name: &str) -> bool {
    let verbs = ["insert", "update", "delete", "create", "remove"];
    let words = words_in(name);
    let is_property = words.len() == 2 && ["time", "at", "date", "id", "status"].contains(&words[1].as_str());
    words.first().is_some_and(|first| verbs.contains(&first.as_str())) && !is_property
}

/// How well a property tells one object from another, the best lowest.
pub fn telling_rank(name: &str) -> usize {
    let is_named = |word: &&str| name.eq_ignore_ascii_case(word) || *word == "name" && name.ends_with("Name");
    ["id", "name", "title", "username", "code"].iter().position(is_named).unwrap_or(usize::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_at_case_and_punctuation() {
        assert_eq!(words_in("parseIPNet_v4"), ["parse", "ip", "net", "v4"]);
    }

    #[test]
    fn the_last_word_of_a_name_decides_first() {
        assert_eq!(texts_for("customerEmail")[0][0], "ada@example.com");
        assert!(texts_for("zip").is_empty());
    }
}
