//! Finds keys of one map that are equal in Spark, which its own functions never produce.
//!
//! Distinct Rust keys can be equal once converted: two instants within one microsecond, for example.

use std::borrow::Cow;

use foldhash::HashSet;

use super::result_column::ResultColumn;
use crate::types::field::Field;
use crate::types::type_id::{Layout, TypeId};

/// `columns` are validated, and are those of `map_field`, depth first.
pub fn has_duplicate_key(memory: &[u8], map_field: &Field, columns: &[ResultColumn]) -> bool {
    let key_field = &map_field.children[0];
    let is_bytewise = key_field.children.is_empty()
        && !matches!(key_field.type_id, TypeId::Boolean | TypeId::Float32 | TypeId::Float64);
    let mut seen = HashSet::default();
    (0..columns[0].row_count).any(|row_index| {
        let mut key_indices = columns[0].get_value_range(memory, row_index);
        // Clearing takes time in proportion to the capacity, so one large map must not slow down many small ones.
        seen.clear();
        seen.shrink_to(2 * key_indices.len().max(64));
        key_indices.len() > 1
            && key_indices.any(|key_index| {
                let key = if is_bytewise {
                    Cow::Borrowed(get_value_bytes(memory, key_field, &columns[1], key_index))
                } else {
                    let mut encoded = Vec::new();
                    encode_value(memory, key_field, &columns[1..], key_index, &mut encoded);
                    Cow::Owned(encoded)
                };
                !seen.insert(key)
            })
    })
}

fn get_value_bytes<'a>(memory: &'a [u8], field: &Field, column: &ResultColumn, row_index: usize) -> &'a [u8] {
    match field.type_id.get_layout() {
        Layout::Fixed(width) => &column.get_values(memory)[row_index * width..][..width],
        Layout::VariableBinary => column.get_binary(memory, row_index),
        Layout::List | Layout::Struct => &[],
    }
}

/// Appends bytes that are equal exactly for values that are equal in Spark.
fn encode_value(memory: &[u8], field: &Field, columns: &[ResultColumn], row_index: usize, output: &mut Vec<u8>) {
    let is_null = columns[0].is_null(memory, row_index);
    output.push(is_null.into());
    if is_null {
        return;
    }
    let bytes = get_value_bytes(memory, field, &columns[0], row_index);
    // Spark has one NaN, and its zeros are equal.
    let normalize = |number: f64| if number.is_nan() { f64::NAN } else { number + 0.0 }.to_le_bytes();
    let child_rows = match field.type_id {
        TypeId::Boolean => return output.push((bytes[0] != 0).into()),
        TypeId::Float32 => return output.extend(normalize(bytemuck::pod_read_unaligned::<f32>(bytes).into())),
        TypeId::Float64 => return output.extend(normalize(bytemuck::pod_read_unaligned(bytes))),
        TypeId::List | TypeId::Map => columns[0].get_value_range(memory, row_index),
        TypeId::Struct => row_index..row_index + 1,
        _ => return output.extend(bytes.len().to_le_bytes().iter().chain(bytes)),
    };
    output.extend(child_rows.len().to_le_bytes());
    let mut child_columns = &columns[1..];
    for child in &field.children {
        child_rows.clone().for_each(|child_row| encode_value(memory, child, child_columns, child_row, output));
        child_columns = &child_columns[child.count_columns()..];
    }
}
