//! How a long run tells what it is doing.

pub trait Progress: Sync {
    /// A new stage has begun, such as "exploring example.com/shop/cart".
    fn stage(&self, description: &str);

    /// The branches covered so far, in the whole run.
    fn covered(&self, covered: usize, total: usize);
}

pub struct Silent;

impl Progress for Silent {
    fn stage(&self, _: &str) {}

    fn covered(&self, _: usize, _: usize) {}
}
