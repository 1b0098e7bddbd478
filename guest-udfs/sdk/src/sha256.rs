//! SHA-256 with the host CPU's SHA instructions, which WebAssembly lacks.

use std::slice;

use digest::array::Array;
use digest::block_api::{Block, BlockSizeUser, Buffer, BufferKindUser, Eager, FixedOutputCore, UpdateCore};
use digest::consts::{U32, U64};
use digest::{HashMarker, Output, OutputSizeUser, Reset};
#[cfg(not(target_family = "wasm"))]
use sha2::block_api::compress256;

#[cfg(target_family = "wasm")]
use crate::abi::compress256;

digest::buffer_fixed!(
    /// SHA-256, faster in a module than `sha2::Sha256`. It implements the traits of `digest` 0.11, so it is a drop-in
    /// replacement, as in `hmac::Hmac<sparkwasm::Sha256>`.
    pub struct Sha256(Sha256Core);
    impl: BaseFixedTraits Default Clone HashMarker Reset FixedOutputReset;
);

#[derive(Clone)]
pub struct Sha256Core {
    state: [u32; 8],
    block_count: u64,
}

impl Default for Sha256Core {
    fn default() -> Self {
        // FIPS 180-4, section 5.3.3.
        let state = [0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19];
        Self { state, block_count: 0 }
    }
}

impl HashMarker for Sha256Core {}

impl BlockSizeUser for Sha256Core {
    type BlockSize = U64;
}

impl OutputSizeUser for Sha256Core {
    type OutputSize = U32;
}

impl BufferKindUser for Sha256Core {
    type BufferKind = Eager;
}

impl Reset for Sha256Core {
    fn reset(&mut self) {
        *self = Self::default();
    }
}

impl UpdateCore for Sha256Core {
    #[inline]
    fn update_blocks(&mut self, blocks: &[Block<Self>]) {
        self.block_count += blocks.len() as u64;
        compress256(&mut self.state, Array::cast_slice_to_core(blocks));
    }
}

impl FixedOutputCore for Sha256Core {
    #[inline]
    fn finalize_fixed_core(&mut self, buffer: &mut Buffer<Self>, out: &mut Output<Self>) {
        let bit_count = 8 * (64 * self.block_count + buffer.get_pos() as u64);
        buffer.len64_padding_be(bit_count, |block| compress256(&mut self.state, slice::from_ref(&block.0)));
        for (bytes, word) in out.as_chunks_mut().0.iter_mut().zip(self.state) {
            *bytes = word.to_be_bytes();
        }
    }
}

#[cfg(test)]
mod tests {
    use digest::Digest;

    use super::Sha256;

    #[test]
    fn matches_sha2_for_split_input() {
        let bytes: Vec<u8> = (0..=255).collect();
        let mut reused = Sha256::new();
        for length in 0..bytes.len() {
            let (prefix, suffix) = bytes[..length].split_at(length / 3);
            reused.update(prefix);
            reused.update(suffix);
            assert_eq!(reused.finalize_reset(), sha2::Sha256::digest(&bytes[..length]), "{length} bytes");
        }
    }
}
