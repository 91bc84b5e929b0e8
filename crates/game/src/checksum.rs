//! The digest that journals keep of each tick.

/// Adds numbers to a digest. Their order matters.
pub fn fold(start: u32, numbers: impl IntoIterator<Item = u32>) -> u32 {
    let mut sum = start;
    for number in numbers {
        sum = (sum.rotate_left(5) ^ number).wrapping_mul(0x9e37_79b1);
    }
    sum
}
