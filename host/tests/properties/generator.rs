//! Turns bytes, random or a fuzzer's, into test cases.

use sparkwasm_host::{Field, TypeId};

/// Yields zeros once the bytes are exhausted.
pub struct Generator<'a>(pub &'a [u8]);

impl Generator<'_> {
    pub fn next_byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn next_below(&mut self, bound: usize) -> usize {
        usize::from(u16::from_le_bytes([self.next_byte(), self.next_byte()])) % bound
    }

    pub fn choose<T: Copy>(&mut self, options: &[T]) -> T {
        options[usize::from(self.next_byte()) % options.len()]
    }

    /// A number that is likely to be at the boundary of some check.
    pub fn next_boundary_value(&mut self, boundary: u32) -> u32 {
        let base = match self.next_byte() % 6 {
            0 | 1 => 0,
            2 | 3 => boundary,
            4 => 1 << (self.next_byte() % 32),
            _ => u32::from_le_bytes([self.next_byte(), self.next_byte(), self.next_byte(), self.next_byte()]),
        };
        base.wrapping_add_signed(i32::from(self.next_byte() % 17) - 8)
    }

    /// A valid type with no wildcards.
    pub fn next_field(&mut self, name: &str, depth: u32) -> Field {
        let leaves = &TypeId::ALL[..TypeId::List as usize];
        let type_id = match self.next_byte() % 4 {
            0 => self.choose(leaves),
            _ if depth == 0 => self.choose(&[TypeId::String, TypeId::Binary, TypeId::Decimal, TypeId::Int32]),
            _ => self.choose(&[TypeId::String, TypeId::List, TypeId::Map, TypeId::Struct]),
        };
        let names: &[&str] = match type_id {
            TypeId::List => &["element"],
            TypeId::Map => &["key", "value"],
            TypeId::Struct => &["a", "b", "é"][..self.next_below(4)],
            _ => &[],
        };
        let mut field = Field::new(name, type_id, names.iter().map(|name| self.next_field(name, depth - 1)).collect());
        if type_id == TypeId::Decimal {
            field.precision = 1 + self.next_byte() % 38;
            field.scale = self.next_byte() % (field.precision + 1);
        }
        field
    }
}
