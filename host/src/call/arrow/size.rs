use arrow::array::{Array, ArrayRef, AsArray, OffsetSizeTrait};
use arrow::datatypes::DataType;

/// Approximately the bytes that the rows take in a guest. Arrow's own count includes the buffers that a slice shares.
pub fn estimate_size(array: &ArrayRef) -> usize {
    fn estimate_list_size<O: OffsetSizeTrait>(offsets: &[O], elements: &dyn Array) -> usize {
        let (first, last) = (offsets[0].as_usize(), offsets[offsets.len() - 1].as_usize());
        4 * offsets.len() + estimate_size(&elements.slice(first, last - first))
    }
    match array.data_type() {
        DataType::List(_) => estimate_list_size(array.as_list::<i32>().offsets(), array.as_list::<i32>().values()),
        DataType::LargeList(_) => estimate_list_size(array.as_list::<i64>().offsets(), array.as_list::<i64>().values()),
        DataType::Map(..) => estimate_list_size(array.as_map().offsets(), array.as_map().entries()),
        DataType::FixedSizeList(..) => estimate_size(array.as_fixed_size_list().values()),
        DataType::ListView(_) => 16 * array.as_list_view::<i32>().sizes().iter().map(|&it| it as usize).sum::<usize>(),
        DataType::LargeListView(_) => 16 * array.as_list_view::<i64>().sizes().iter().sum::<i64>() as usize,
        DataType::Struct(_) => array.as_struct().columns().iter().map(estimate_size).sum(),
        DataType::Utf8View => array.as_string_view().lengths().map(|it| 4 + it as usize).sum(),
        DataType::BinaryView => array.as_binary_view().lengths().map(|it| 4 + it as usize).sum(),
        DataType::Dictionary(..) => {
            let values = array.as_any_dictionary().values();
            array.len() * estimate_size(values).div_ceil(values.len().max(1))
        }
        _ => array.to_data().get_slice_memory_size().unwrap_or_else(|_| array.get_buffer_memory_size()),
    }
}
