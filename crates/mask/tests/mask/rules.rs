//! What a project's rules add and take away.

use serde_json::json;

use crate::{argument, masker_with};

#[test]
fn a_field_rule_masks_all_inside_it_and_wherever_the_value_goes() {
    let masker = masker_with(json!({"rules": [{"field": "patient.*_code"}]}));
    let visit = json!({"Patient": {"WardCode": ["onc-7b", 41]}, "Site": {"WardCode": "gen-2a"}, "Log": "moved to onc-7b"});

    let new = argument(&masker, "visit", visit);

    let ward = new["Patient"]["WardCode"][0].as_str().unwrap();
    assert!(ward != "onc-7b" && new["Patient"]["WardCode"][1] != 41);
    assert_eq!(
        (&new["Site"]["WardCode"], &new["Log"]),
        (&json!("gen-2a"), &json!(format!("moved to {ward}")))
    );
}

#[test]
fn a_pattern_masks_its_group() {
    let new =
        masker_with(json!({"rules": [{"pattern": r"EMP-(\d{6})"}]})).mask_text("badge EMP-204817, floor 12");
    assert!(new.starts_with("badge EMP-") && new.ends_with(", floor 12") && !new.contains("204817"), "{new}");
}

#[test]
fn kept_fields_values_and_kinds_stay() {
    let masker = masker_with(json!({
        "keep_fields": ["Handle.shop"],
        "keep_values": ["4242424242424242", "corp.example"],
        "keep_kinds": ["ip"],
        "rules": [{"field": "shop.Owner", "kind": "name"}],
    }));
    let shop = argument(&masker, "shop", json!({"Phone": "13912874406", "Owner": "Ysolde"}));
    assert!(shop["Phone"] == "13912874406" && shop["Owner"] != "Ysolde", "{shop}");
    let text = "4242424242424242 from 203.0.113.57";
    assert_eq!(masker.mask_text(text), text);
    let email = masker.mask_text("ysolde@corp.example");
    assert!(email.ends_with("@corp.example") && !email.contains("ysolde"), "{email}");
}

#[test]
fn a_kept_kind_does_not_spare_a_password_that_looks_like_it() {
    let masker = masker_with(json!({"keep_kinds": ["phone"]}));
    assert_ne!(masker.mask_field("password", "13912874406"), "13912874406");
}

#[test]
fn deny_mode_masks_all_that_is_not_kept() {
    let masker = masker_with(json!({"mode": "deny", "keep_fields": ["sku"], "keep_values": ["EUR"]}));
    let stays = json!({"SKU": "SKU-2040", "Currency": "EUR", "Quantity": 3, "Price": "34.90", "At": "2025-03-14T10:30:00Z", "Paid": true});
    assert_eq!(argument(&masker, "order", stays.clone()), stays);

    let order = json!({"Memo": "ysolde owes 20 EUR", "Ref": 48_213_771, "Lat": 52.520_008, "Body": r#"{"sku":"SKU-2040","diagnosis":"asthma"}"#, "Card": "4539148803436467"});
    let new = argument(&masker, "order", order).to_string();

    for gone in ["ysolde", "owes", "48213771", "52.520008", "asthma", "4539148803436467"] {
        assert!(!new.contains(gone), "{gone} is in {new}");
    }
    for kept in [" EUR", "SKU-2040", "diagnosis", "453914"] {
        assert!(new.contains(kept), "{kept} is not in {new}");
    }
}
