use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, mpsc};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use sparkwasm_host::arrow::{Accumulator, Argument, call_function};
use sparkwasm_host::{
    Canceller, Description, ErrorKind, ErrorMode, Function, Invoker, Options, Runtime, Settings, TrapHandling,
};

use crate::capsule::{Array, import_array};
use crate::errors::convert_error;
use crate::json::{from_json, to_json};

const SIGNAL_CHECK_INTERVAL: Duration = Duration::from_millis(100);

/// Python has no context to stop, so the runtime lasts as long as the process.
fn get_runtime() -> sparkwasm_host::Result<&'static Runtime> {
    static RUNTIME: LazyLock<sparkwasm_host::Result<Runtime>> =
        LazyLock::new(|| Runtime::new(TrapHandling::ExplicitChecks));
    RUNTIME.as_ref().map_err(Clone::clone)
}

#[pyclass(frozen)]
pub struct Registration {
    registration: Arc<sparkwasm_host::Registration>,
    description: Description,
}

#[pymethods]
impl Registration {
    #[new]
    fn new(
        py: Python,
        name: &str,
        component: &[u8],
        settings: (Settings, Settings, Settings),
        secret_names: Vec<String>,
        files: BTreeMap<String, PyBackedBytes>,
    ) -> PyResult<Self> {
        let files = files.into_iter().map(|(name, contents)| (name, contents.to_vec())).collect();
        let (requested, session, ceilings) = &settings;
        let load = || -> sparkwasm_host::Result<Self> {
            let options = Options { secret_names, files, ..Options::parse(requested, session, ceilings)? };
            let registration = get_runtime()?.load(name, component, options)?;
            Ok(Self { description: get_runtime()?.create_invoker(registration.clone())?.describe()?, registration })
        };
        py.detach(load).map_err(convert_error)
    }

    fn describe(&self) -> PyResult<String> {
        to_json(&self.description)
    }

    fn get_files(&self) -> &BTreeMap<String, Vec<u8>> {
        self.registration.get_files()
    }

    fn call(
        &self,
        py: Python,
        function_name: &str,
        alias: &str,
        error_mode: &str,
        arguments: Vec<(Bound<PyAny>, bool)>,
        literals_are_known: bool,
    ) -> PyResult<Array> {
        let arguments = import_arguments(&arguments)?;
        let error_mode: ErrorMode = from_json(&format!("{error_mode:?}"))?;
        let (overloads, mut invoker) = (self.find_overloads(function_name), self.create_invoker()?);
        let canceller = invoker.get_canceller();
        // A thread would cost more than most single calls.
        let is_single_row = arguments.iter().all(|it| it.values.len() <= 1);
        let call = move || call_function(&mut invoker, &overloads, alias, &arguments, error_mode, literals_are_known);
        let values = if is_single_row { py.detach(call) } else { run_interruptibly(py, call, canceller)? };
        values.map(Array).map_err(convert_error)
    }

    /// Each item of `batches` is the arguments of some rows. There must be at least one.
    fn aggregate(&self, py: Python, function_name: &str, alias: String, batches: Bound<PyAny>) -> PyResult<Array> {
        let invoker = self.create_invoker()?;
        let canceller = invoker.get_canceller();
        let mut accumulator = Accumulator::new(invoker, self.find_overloads(function_name), alias);
        for batch in batches.try_iter()? {
            let arguments = import_arguments(&batch?.extract::<Vec<_>>()?)?;
            run_interruptibly(py, || accumulator.update(&arguments), canceller.clone())?.map_err(convert_error)?;
        }
        run_interruptibly(py, || accumulator.finish(), canceller)?.map(Array).map_err(convert_error)
    }
}

impl Registration {
    fn find_overloads(&self, function_name: &str) -> Vec<Function> {
        self.description.functions.iter().filter(|it| it.name.eq_ignore_ascii_case(function_name)).cloned().collect()
    }

    fn create_invoker(&self) -> PyResult<Invoker> {
        get_runtime().and_then(|runtime| runtime.create_invoker(self.registration.clone())).map_err(convert_error)
    }
}

fn import_arguments(arguments: &[(Bound<PyAny>, bool)]) -> PyResult<Vec<Argument>> {
    let import = |&(ref values, is_constant): &(_, _)| Ok(Argument { values: import_array(values)?, is_constant });
    arguments.iter().map(import).collect()
}

/// Runs `call` on another thread with the GIL released, so that this one can handle a Ctrl-C.
fn run_interruptibly<T: Send>(py: Python, call: impl FnOnce() -> T + Send, canceller: Canceller) -> PyResult<T> {
    py.detach(|| {
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move || sender.send(call()).is_ok());
            loop {
                match receiver.recv_timeout(SIGNAL_CHECK_INTERVAL) {
                    Err(mpsc::RecvTimeoutError::Timeout) => {}
                    received => return received.map_err(|it| convert_error(ErrorKind::Internal.with_message(it))),
                }
                Python::attach(|py| py.check_signals()).inspect_err(|_| canceller.cancel())?;
            }
        })
    })
}
