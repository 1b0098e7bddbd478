//! Arrays to and from Python, by Arrow's PyCapsule interface.

use std::ffi::CStr;

use arrow::array::{ArrayRef, make_array};
use arrow::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi, to_ffi};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::errors::convert_error;

const SCHEMA: &CStr = c"arrow_schema";
const ARRAY: &CStr = c"arrow_array";

type Capsules<'py> = (Bound<'py, PyCapsule>, Bound<'py, PyCapsule>);

pub fn import_array(source: &Bound<PyAny>) -> PyResult<ArrayRef> {
    let (schema, array): Capsules = source.call_method0("__arrow_c_array__")?.extract()?;
    let schema = schema.pointer_checked(Some(SCHEMA))?.cast::<FFI_ArrowSchema>();
    let array = array.pointer_checked(Some(ARRAY))?.cast::<FFI_ArrowArray>();
    // SAFETY: capsules of these names hold these structures, and both live until we return.
    // `from_raw` moves the array out, as the interface asks of a consumer.
    let data = unsafe { from_ffi(FFI_ArrowArray::from_raw(array.as_ptr()), schema.as_ref()) };
    data.map(make_array).map_err(convert_error)
}

/// A result, which `pyarrow.array` imports.
#[pyclass(frozen)]
pub struct Array(pub ArrayRef);

#[pymethods]
impl Array {
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_array__<'py>(&self, py: Python<'py>, requested_schema: Option<Py<PyAny>>) -> PyResult<Capsules<'py>> {
        // The interface lets a producer keep to its own type.
        drop(requested_schema);
        let (array, schema) = to_ffi(&self.0.to_data()).map_err(convert_error)?;
        Ok((PyCapsule::new_with_value(py, schema, SCHEMA)?, PyCapsule::new_with_value(py, array, ARRAY)?))
    }
}
