//! How far a comparison was from going the other way.

use api::Operands;

/// Positive, and smaller when nearer. A condition with no operands is always 1 away.
pub fn distance(operands: Option<&Operands>) -> f64 {
    match operands {
        None => 1.0,
        Some(Operands::Int(a, b)) => 1.0 + a.abs_diff(*b) as f64,
        Some(Operands::Float(a, b)) if (a - b).is_finite() => 1.0 + (a - b).abs(),
        Some(Operands::Float(..)) => f64::MAX,
        Some(Operands::Text(a, b)) => {
            let differences = a.iter().zip(b).filter(|(a, b)| a != b).count();
            1.0 + (differences + a.len().abs_diff(b.len())) as f64
        }
    }
}
