//! Distils and imports a capture of a million unmasked records, and prints speed and memory.
//!
//! `cargo bench -p pathsmith --bench distil`

use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value as Json, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const RECORDS: u64 = if cfg!(debug_assertions) { 2000 } else { 1_000_000 };
const FUNCTIONS: u64 = 40;
const CUSTOMERS: u64 = 200_000;

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let path = |name: &str| scratch.path().join(name);
    let mut capture = BufWriter::new(File::create(path("all.jsonl"))?);
    (0..RECORDS).try_for_each(|number| writeln!(capture, "{}", record(number)))?;
    capture.flush()?;
    println!("{RECORDS} records in {} MB\n", path("all.jsonl").metadata()?.len() / 1_000_000);
    println!("| command | input | records a second | peak memory | output |\n|---|---|---|---|---|");
    for (command, input, from, to) in [
        ("distil", "JSON Lines, unmasked", "all.jsonl", "few.jsonl"),
        ("import", "JSON Lines, unmasked", "all.jsonl", "masked.capture"),
        ("distil", "MessagePack, masked", "masked.capture", "few.capture"),
    ] {
        let start = Instant::now();
        let peak = run(command, &path(from), &path(to))?;
        let speed = RECORDS as f64 / start.elapsed().as_secs_f64();
        let size = path(to).metadata()?.len() as f64 / 1e6;
        println!("| `{command}` | {input} | {speed:.0} | {} MB | {size:.1} MB |", peak / 1_000_000);
    }
    Ok(())
}

/// Gives the most bytes that the process had resident.
fn run(command: &str, from: &Path, to: &Path) -> Result<i64> {
    let child = Command::new(env!("CARGO_BIN_EXE_pathsmith"))
        .args(["traffic".as_ref(), command.as_ref(), from, "--out".as_ref(), to])
        .env("PATHSMITH_MASK_KEY", "a key for the benchmark alone")
        .stdout(Stdio::null())
        .spawn()?;
    // SAFETY: all zeros is a valid `rusage`, and `wait4` only writes to the two places that it is given.
    let (mut status, mut usage) = (0, unsafe { std::mem::zeroed::<libc::rusage>() });
    if unsafe { libc::wait4(child.id() as i32, &mut status, 0, &mut usage) } < 0 || status != 0 {
        return Err(format!("`pathsmith traffic {command}` failed").into());
    }
    Ok(usage.ru_maxrss * if cfg!(target_os = "macos") { 1 } else { 1024 })
}

/// An order of about a kilobyte, with a customer to mask, on one of 64 paths of which a few are common.
fn record(number: u64) -> Json {
    let random = |salt: u64, range: u64| {
        let mixed = (number * 16 + salt).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((mixed ^ mixed >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 24) % range
    };
    let (customer, path) = (random(0, CUSTOMERS), random(1, 64) & random(2, 64));
    let letters = |value: u64| -> String {
        (0..4).map(|at| (b'a' + (value / 26_u64.pow(at) % 26) as u8) as char).collect()
    };
    let (given, family) = (letters(customer % 500), letters(customer));
    let line = |salt| json!({"SKU": format!("SKU-{}", random(salt, 5000)), "Quantity": 1 + random(salt, 4)});
    let price =
        json!({"Cents": random(3, 20_000), "Currency": (["EUR", "USD", "CNY"][random(4, 3) as usize])});
    json!({
        "version": 1,
        "package": "example.com/shop/orders",
        "function": format!("Service.Step{}", random(5, FUNCTIONS)),
        "receiver": {"store": {"$": "dependency", "id": "store"}},
        "arguments": [
            {"name": "ctx", "value": {"$": "context", "state": "live"}},
            {"name": "order", "value": {
                "ID": format!("ORD-{number:08}"),
                "Customer": {
                    "Name": format!("Ma{given} Ro{family}"),
                    "Email": format!("{given}.{family}@mail.example"),
                    "Phone": format!("139{customer:08}"),
                },
                "Lines": [line(6), line(7)],
                "Note": "leave it with the neighbour if nobody is in",
            }},
        ],
        "calls": [{"dependency": "store", "method": "Product", "results": [{"Price": price, "InStock": random(8, 500)}, null]}],
        "results": [price, null],
        "trace": (0..12).map(|site| json!({"site": site, "taken": path >> (site / 2) & 1 == 1})).collect::<Vec<_>>(),
    })
}
