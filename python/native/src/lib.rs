//! `sparkwasm._native`, which `_native.pyi` documents.

mod build;
mod capsule;
mod errors;
mod json;
mod registration;

#[pyo3::pymodule]
mod _native {
    use arrow::array::new_empty_array;
    use pyo3::prelude::*;
    use sparkwasm_host::arrow::to_arrow_type;
    use sparkwasm_host::{ErrorKind, ExecutorProcess, Options, Reference, Settings};

    use crate::capsule::Array;
    use crate::errors::convert_error;
    use crate::json::{from_json, to_json};
    #[pymodule_export]
    use crate::registration::Registration;

    #[pyfunction]
    fn check_size_limits(module_name: &str, options: Settings, module_size: u64, files_size: u64) -> PyResult<()> {
        Options::parse(&options, &Settings::new(), &Settings::new())
            .and_then(|options| options.limits.check_size_limits(module_size, files_size))
            .map_err(|error| convert_error(error.with_module_context(module_name)))
    }

    #[pyfunction]
    fn componentize(core: &[u8]) -> PyResult<Vec<u8>> {
        crate::build::componentize::componentize(core)
            .map_err(|error| convert_error(ErrorKind::InvalidModule.with_message(error)))
    }

    #[pyfunction]
    fn create_empty_array(field: &str) -> PyResult<Array> {
        Ok(Array(new_empty_array(&to_arrow_type(&from_json(field)?))))
    }

    #[pyfunction]
    fn find_common_result_type(overloads: &str) -> PyResult<String> {
        to_json(&sparkwasm_host::find_common_result_type(&from_json::<Vec<_>>(overloads)?))
    }

    #[pyfunction]
    fn get_worker_memory_allowance(spark_conf: Settings, machine_bytes: u64, machine_cores: u64) -> PyResult<u64> {
        sparkwasm_host::get_memory_allowance(
            &spark_conf,
            ExecutorProcess::PythonWorker { machine_cores },
            machine_bytes,
        )
        .map_err(convert_error)
    }

    #[pyfunction]
    fn list_error_kinds() -> Vec<String> {
        ErrorKind::ALL.iter().map(|kind| format!("{kind:?}")).collect()
    }

    #[pyfunction]
    fn list_variants(functions: &str) -> PyResult<String> {
        to_json(&sparkwasm_host::list_variants(&from_json::<Vec<_>>(functions)?))
    }

    #[pyfunction]
    fn parse_reference(text: &str) -> PyResult<String> {
        to_json(&Reference::parse(text))
    }
}
