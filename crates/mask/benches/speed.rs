//! How many records a second one thread masks. Each is an order with a customer of its own.

use std::time::Instant;

use pathsmith_mask::{Key, Masker, Rules};
use serde_json::json;
use traffic::wire::Record;

const BATCH: usize = 1000;
const RECORDS: usize = if cfg!(debug_assertions) { BATCH } else { 200_000 };

fn order(number: usize, is_personal: bool) -> Record {
    let mut order = json!({
        "ID": format!("ORD-2025-{number:06}"), "CustomerID": format!("cus_{number}"), "Country": "DE",
        "Campaign": "winter-launch-7", "PlacedAt": "2025-03-03T09:12:44Z", "Note": "leave at the door",
        "Lines": [{"SKU": "KETTLE-17", "Quantity": 1, "Cents": 6490}, {"SKU": "FILTER-V60", "Quantity": 2, "Cents": 750}],
    });
    if is_personal {
        let family: String =
            (0..5).map(|at| char::from(b'a' + (number / 26_usize.pow(at) % 26) as u8)).collect();
        order["CardNumber"] = json!(format!("45391488{number:08}"));
        order["Customer"] = json!({
            "FullName": format!("Marisol Qu{family}"), "Email": format!("m.qu{family}@orchid-mail.example"),
            "Phone": format!("139{number:08}"),
        });
    }
    let record = json!({
        "version": 1, "package": "example.com/shop/checkout", "function": "Service.Quote",
        "receiver": {"warehouse": {"$": "dependency", "id": "warehouse"}},
        "arguments": [{"name": "order", "value": order}],
        "calls": [{"dependency": "warehouse", "method": "OnHand", "arguments": ["KETTLE-17"], "results": [42, null]}],
        "results": [{"Cents": 5992, "Currency": "EUR"}, null],
    });
    serde_json::from_value(record).expect("it is a record")
}

fn main() {
    // The word lists are read on first use.
    Masker::new(&Key::from_secret("warm"), &Rules::default()).mask_record(&mut order(0, true));
    for (title, is_personal) in [("nothing personal", false), ("four new personal values", true)] {
        let (masker, mut seconds) = (Masker::new(&Key::from_secret("benchmark"), &Rules::default()), 0.0);
        for first in (0..RECORDS).step_by(BATCH) {
            let mut records: Vec<_> =
                (first..first + BATCH).map(|number| order(number, is_personal)).collect();
            let start = Instant::now();
            records.iter_mut().for_each(|record| masker.mask_record(record));
            seconds += start.elapsed().as_secs_f64();
            assert!(
                records
                    .iter()
                    .all(|it| it.masked.as_ref().is_some_and(|kinds| kinds.is_empty() != is_personal))
            );
        }
        println!("{title}: {:.0} records a second", RECORDS as f64 / seconds);
    }
}
