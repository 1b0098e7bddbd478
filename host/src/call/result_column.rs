use std::ops::Range;

/// One column of a result, as host addresses in the guest's memory. It is valid until the guest is written to or run.
///
/// The JVM reads these in place.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct ResultColumn {
    pub row_count: usize,
    pub validity_address: usize,
    /// Rows past the end of the validity bitmap are not NULL.
    pub validity_size: usize,
    pub offsets_address: usize,
    pub values_address: usize,
    pub values_size: usize,
}

impl ResultColumn {
    pub fn get_validity<'a>(&self, memory: &'a [u8]) -> &'a [u8] {
        get_subslice(memory, self.validity_address, self.validity_size)
    }

    /// Only for a column of strings, bytes, lists or maps.
    pub fn get_offsets<'a>(&self, memory: &'a [u8]) -> &'a [u8] {
        get_subslice(memory, self.offsets_address, 4 * (self.row_count + 1))
    }

    pub fn get_values<'a>(&self, memory: &'a [u8]) -> &'a [u8] {
        get_subslice(memory, self.values_address, self.values_size)
    }

    pub fn is_null(&self, memory: &[u8], row_index: usize) -> bool {
        self.get_validity(memory).get(row_index / 8).is_some_and(|byte| byte >> (row_index % 8) & 1 == 0)
    }

    /// The row's bytes in the values, or its rows in the children.
    pub fn get_value_range(&self, memory: &[u8], row_index: usize) -> Range<usize> {
        let [start, end]: [u32; 2] = bytemuck::pod_read_unaligned(&self.get_offsets(memory)[4 * row_index..][..8]);
        start as usize..end as usize
    }

    pub fn get_binary<'a>(&self, memory: &'a [u8], row_index: usize) -> &'a [u8] {
        &self.get_values(memory)[self.get_value_range(memory, row_index)]
    }
}

fn get_subslice(memory: &[u8], host_address: usize, size: usize) -> &[u8] {
    &memory[host_address - memory.as_ptr().addr()..][..size]
}
