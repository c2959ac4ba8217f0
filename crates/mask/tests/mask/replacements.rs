//! Replacements pass the checks that their originals pass. The checks here are written apart from the masker's.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use proptest::prelude::*;
use serde_json::json;

use crate::masker;
use crate::properties::seeded;

fn passes_luhn(number: &str) -> bool {
    let doubled = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9];
    let digits = number.chars().rev().filter_map(|digit| digit.to_digit(10)).enumerate();
    digits.map(|(at, digit)| if at % 2 == 1 { doubled[digit as usize] } else { digit }).sum::<u32>() % 10 == 0
}

fn resident_check(id: &str) -> char {
    let weights = [7, 9, 10, 5, 8, 4, 2, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2];
    let sum: usize = id.bytes().zip(weights).map(|(digit, weight)| usize::from(digit - b'0') * weight).sum();
    char::from(b"10X98765432"[sum % 11])
}

/// For a German IBAN, in whose check `DE` counts as 1314.
fn iban_remainder(iban: &str) -> u128 {
    format!("{}1314{}", &iban[4..], &iban[2..4]).parse::<u128>().unwrap() % 97
}

fn changed(field: &str, value: &str) -> String {
    let new = masker().mask_field(field, value);
    assert!(new != value && new.len() == value.len(), "{value} became {new}");
    new
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_card_keeps_its_issuer_and_is_as_valid_as_before(card in "4[0-9]{15}") {
        let new = changed("cardNumber", &card);
        prop_assert_eq!((&new[..6], passes_luhn(&new)), (&card[..6], passes_luhn(&card)));
    }

    #[test]
    fn a_resident_id_keeps_its_district_year_sex_and_check(start in "440304(19[5-9][0-9])0[1-9]1[0-9][0-9]{3}") {
        let id = format!("{start}{}", resident_check(&start));
        let new = changed("anything", &id);
        prop_assert!(new.ends_with(resident_check(&new)));
        prop_assert_eq!((&new[..10], new.as_bytes()[16] % 2), (&id[..10], id.as_bytes()[16] % 2));
        prop_assert_eq!(&new[6..14], changed("birthday", &id[6..14]));
    }

    #[test]
    fn an_iban_is_as_valid_as_before(account in "[0-9]{18}", error in 0..2_u128) {
        let check = 98 - iban_remainder(&format!("DE00{account}")) - error;
        let iban = format!("DE{check:02}{account}");
        prop_assert_eq!(iban_remainder(&changed("iban", &iban)), iban_remainder(&iban));
    }

    #[test]
    fn a_phone_is_the_same_one_however_it_is_written(a in "1[3-9][0-9]", b in "[0-9]{4}", c in "[0-9]{4}") {
        let new = changed("note", &format!("{a}{b}{c}"));
        prop_assert!(new.starts_with(&a));
        prop_assert_eq!(changed("note", &format!("+86 {a}-{b}-{c}")), format!("+86 {a}-{}-{}", &new[3..7], &new[7..]));
    }

    #[test]
    fn a_password_has_the_same_classes_of_character(password in "[A-Z][a-z]{3}[!#][0-9]{2}[a-zA-Z0-9]{3}") {
        let classes = |text: &str| text.chars().map(|it| (it.is_uppercase(), it.is_lowercase(), it.is_numeric())).collect::<Vec<_>>();
        prop_assert_eq!(classes(&changed("password", &password)), classes(&password));
    }

    #[test]
    fn an_address_stays_in_its_network(octets in any::<(u8, std::num::NonZeroU8)>()) {
        let ip = format!("192.168.{}.{}", octets.0, octets.1.get().min(254));
        let new: std::net::Ipv4Addr = changed("peer", &ip).parse().unwrap();
        prop_assert_eq!(&new.octets()[..3], [192, 168, octets.0]);
    }
}

#[test]
fn a_jwt_stays_one_with_its_claims_masked_and_its_signature_spoilt() {
    let encode = |part: &str| BASE64_URL_SAFE_NO_PAD.encode(part);
    let claims = json!({"email": "ysolde@example.com", "exp": 1_741_948_200}).to_string();
    let parts = [encode(r#"{"alg":"HS256"}"#), encode(&claims), encode("not a real signature at all")];

    let new = changed("Authorization", &format!("Bearer {}", parts.join(".")));

    let new: Vec<_> = new.strip_prefix("Bearer ").unwrap().split('.').collect();
    assert_eq!((new[0], new[1]), (&*parts[0], &*encode(&masker().mask_text(&claims))));
    assert!(new[1] != parts[1] && new[2] != parts[2] && BASE64_URL_SAFE_NO_PAD.decode(new[2]).is_ok());
}

#[test]
fn basic_credentials_become_those_that_the_fields_do() {
    let header = |user: &str, password: &str| {
        format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")))
    };
    let expected = header(&changed("username", "ysolde"), &changed("password", "hunter2"));
    assert_eq!(changed("Authorization", &header("ysolde", "hunter2")), expected);
}

/// A change here changes every user's tests the next time that they are generated.
#[test]
fn replacements_look_real_and_stay_the_same_between_releases() {
    let shown = [
        ("fullName", "Marisol Quintanilla"),
        ("fullName", "Dr. José van Dijk"),
        ("姓名", "欧阳晓岚"),
        ("email", "m.quintanilla@orchid-mail.example"),
        ("email", "13912874406@qq.com"),
        ("phone", "(415) 555-2671"),
        ("address", "48 Larkspur Terrace, Apt 12"),
        ("地址", "浙江省杭州市西湖区文三路478号301室"),
        ("dob", "1987-03-14T00:00:00Z"),
        ("sessionToken", "tok_9fK2mQ7xLp04ZrTb81WvYc3N"),
    ];
    assert_eq!(
        shown.map(|(field, value)| changed(field, value)),
        [
            "Bardale Thornerslow",
            "Dr. Zeló van Reni",
            "司徒岳修",
            "n.thornerslow@gwenin-ulio.example",
            "13912766115@qq.com",
            "(415) 739-6929",
            "39 Woodwick Terrace, Apt 69",
            "浙江省杭州市西湖区兰清路319号615室",
            "1987-04-14T00:00:00Z",
            "tok_1xX0jB8aJo40ZqGx18JbTn6F"
        ]
    );
}
