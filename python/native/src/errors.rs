//! Raises the host's errors as the classes of `sparkwasm.errors`.

use pyo3::prelude::*;
use pyo3::types::PyType;
use sparkwasm_host::Error;

/// The class of a kind is its name followed by `Error`.
pub fn convert_error(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    Python::attach(|py| {
        let class = py.import("sparkwasm.errors")?.getattr(format!("{:?}Error", error.kind()))?;
        Ok(PyErr::from_type(class.cast_into::<PyType>()?, error.to_string()))
    })
    .unwrap_or_else(|lookup_error| lookup_error)
}
