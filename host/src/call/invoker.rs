use std::sync::{Arc, Weak};
use std::time::Instant;

use super::call_site::{CallSite, Operation, Statistics};
use super::pool::InstancePool;
use super::result_column::ResultColumn;
use super::validation::CallResult;
use crate::error::{Error, ErrorKind, Result};
use crate::module::registration::{Description, Registration};
use crate::sandbox::deadline::Canceller;
use crate::sandbox::epoch::EpochTicker;
use crate::sandbox::instance::Instance;
use crate::sandbox::snapshot::Snapshot;
use crate::types::function::FunctionKind;
use crate::types::resolve::Binding;

#[derive(Clone, Copy, Debug)]
pub struct CallSiteId(pub usize);

/// Runs the functions of one registration, on one instance at a time.
///
/// An error or a panic discards or rolls back the instance. That invalidates every address and input, constants too, so
/// the caller reserves and writes them again.
pub struct Invoker {
    pub(super) registration: Arc<Registration>,
    canceller: Canceller,
    instance: Option<Instance>,
    call_sites: Vec<CallSite>,
    /// Once there has been a panic, snapshots are worth their cost.
    last_panic: Option<Error>,
    snapshot: Option<Snapshot>,
    instance_pool: Weak<InstancePool>,
    _ticker: Arc<EpochTicker>,
}

impl Invoker {
    pub(crate) fn new(
        registration: Arc<Registration>,
        instance_pool: Weak<InstancePool>,
        ticker: Arc<EpochTicker>,
    ) -> Self {
        Self {
            registration,
            canceller: Canceller::default(),
            instance: None,
            call_sites: Vec::new(),
            last_panic: None,
            snapshot: None,
            instance_pool,
            _ticker: ticker,
        }
    }

    pub fn get_canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    /// Asks the module for its functions, in an instance of their own.
    pub fn describe(&self) -> Result<Description> {
        self.registration.describe()
    }

    /// Bit N of `constant_mask` says that argument N has one row, the same in every call.
    pub fn add_call_site(&mut self, binding: Binding, constant_mask: u64) -> Result<CallSiteId> {
        let name = binding.name.clone();
        let call_site = CallSite::new(binding, constant_mask, self.registration.limits());
        self.call_sites.push(call_site.map_err(|error| self.add_function_context(&name, error))?);
        Ok(CallSiteId(self.call_sites.len() - 1))
    }

    /// An input buffer of at least `size` bytes, which keeps its contents when it grows.
    ///
    /// Each field of the arguments, depth first, has three buffers: validity, offsets and values.
    pub fn reserve(&mut self, id: CallSiteId, buffer_index: usize, size: usize) -> Result<&mut [u8]> {
        if !self.call_sites[id.0].has_capacity(buffer_index, size) {
            self.snapshot = None;
            let limits = self.registration.limits().clone();
            self.get_call_site_and_instance(id)
                .and_then(|(call_site, instance)| call_site.grow_buffer(instance, buffer_index, size, &limits))
                .map_err(|error| self.discard_and_wrap_error(id, error))?;
        }
        let (call_site, instance) = self.get_call_site_and_instance(id)?;
        call_site.get_buffer(instance, buffer_index)
    }

    /// Marks every input row of the call site as not NULL.
    pub fn clear_nulls(&mut self, id: CallSiteId) -> Result<()> {
        self.instance.as_mut().map_or(Ok(()), |instance| self.call_sites[id.0].clear_nulls(instance))
    }

    #[inline]
    pub fn call(&mut self, id: CallSiteId, operation: Operation, row_count: u32) -> Result<CallResult> {
        if self.last_panic.is_some() || !self.call_sites[id.0].is_open() {
            self.prepare_call(id).map_err(|error| self.discard_and_wrap_error(id, error))?;
        }
        let instance = self.instance.as_mut().expect("an open call site has an instance");
        let call_site = &mut self.call_sites[id.0];
        let was_called_before = call_site.has_been_called();
        match call_site.call(instance, operation, row_count, self.registration.limits()) {
            Ok(result) => {
                // Rolling back to before a call site's first call would mean preparing its constants again.
                if !was_called_before {
                    self.snapshot = None;
                }
                Ok(result)
            }
            Err(error) if error.kind() == ErrorKind::Panic && operation == Operation::Evaluate => {
                self.recover_from_panic(id, row_count, error)
            }
            Err(error) => Err(self.discard_and_wrap_error(id, error)),
        }
    }

    /// Like [`Self::call`], and updates [`Self::get_batch_row_limit`].
    ///
    /// A batch `is_speculative` if the query may not need all its rows, so that the caller must repeat them one at a
    /// time after any error. It then gets only a fraction of the `timeout`, and the row that loops gets the whole.
    pub fn call_batch(
        &mut self,
        id: CallSiteId,
        operation: Operation,
        row_count: u32,
        is_speculative: bool,
    ) -> Result<CallResult> {
        self.prepare_call(id).map_err(|error| self.discard_and_wrap_error(id, error))?;
        self.instance.iter_mut().for_each(|instance| instance.set_speculative(is_speculative));
        let start = Instant::now();
        let result = self.call(id, operation, row_count)?;
        self.instance.iter_mut().for_each(|instance| instance.set_speculative(false));
        let processed_count = if operation == Operation::Evaluate { result.row_count } else { row_count };
        self.call_sites[id.0].batch_sizer.record_batch(row_count, processed_count, start.elapsed());
        Ok(result)
    }

    /// The most rows that the next batch should have.
    pub fn get_batch_row_limit(&self, id: CallSiteId) -> u32 {
        self.call_sites[id.0].batch_sizer.row_limit
    }

    /// The last result's columns, depth first, and then its error messages. The slice never moves.
    pub fn get_result_columns(&self, id: CallSiteId) -> &[ResultColumn] {
        &self.call_sites[id.0].columns
    }

    pub fn memory(&self) -> &[u8] {
        self.instance.as_ref().map_or(&[], Instance::memory)
    }

    /// The `Err` or the panic that made a row of the last result NULL.
    pub fn get_row_error(&self, id: CallSiteId, row_index: usize) -> Option<Error> {
        let CallSite { last_result, columns, .. } = &self.call_sites[id.0];
        if last_result.panicked {
            return self.last_panic.clone();
        }
        let messages = columns.last().filter(|it| last_result.has_errors && !it.is_null(self.memory(), row_index))?;
        let message = self.registration.environment.redact_and_truncate(messages.get_binary(self.memory(), row_index));
        Some(ErrorKind::Function.with_message(message))
    }

    /// Adds the names of the function and its module.
    pub fn wrap_error(&self, id: CallSiteId, error: Error) -> Error {
        self.add_function_context(&self.call_sites[id.0].binding.name, error)
    }

    pub fn get_statistics(&self, id: CallSiteId) -> Statistics {
        self.call_sites[id.0].statistics
    }

    fn add_function_context(&self, function_name: &str, error: Error) -> Error {
        error.with_context(format_args!("{function_name} failed in module {}", self.registration.environment.label))
    }

    fn get_call_site_and_instance(&mut self, id: CallSiteId) -> Result<(&mut CallSite, &mut Instance)> {
        let instance = match self.instance {
            Some(ref mut instance) => instance,
            None => self.instance.insert(self.acquire_instance()?),
        };
        Ok((&mut self.call_sites[id.0], instance))
    }

    fn acquire_instance(&self) -> Result<Instance> {
        let Some(mut idle) = self.instance_pool.upgrade().and_then(|pool| pool.take(&self.registration)) else {
            return self.registration.instantiate(self.get_canceller());
        };
        idle.set_canceller(self.get_canceller());
        Ok(idle)
    }

    /// Opens the call site and, if there has been a panic, captures a snapshot.
    fn prepare_call(&mut self, id: CallSiteId) -> Result<()> {
        if !self.call_sites[id.0].is_open() {
            self.snapshot = None;
            self.get_call_site_and_instance(id).and_then(|(call_site, instance)| call_site.open(instance))?;
        }
        let Some(instance) = self.instance.as_mut().filter(|_| self.last_panic.is_some()) else { return Ok(()) };
        if !self.snapshot.as_ref().is_some_and(|snapshot| snapshot.can_restore(instance)) {
            self.snapshot = None;
            // A rollback would repeat a volatile function's random numbers, and undo an aggregate's updates.
            if self.call_sites.iter().all(|it| it.binding.kind == FunctionKind::Scalar && !it.binding.volatile) {
                self.snapshot = Snapshot::capture(instance).ok();
            }
        }
        Ok(())
    }

    #[cold]
    fn recover_from_panic(&mut self, id: CallSiteId, row_count: u32, panic: Error) -> Result<CallResult> {
        if let (Some(snapshot), Some(instance)) = (&self.snapshot, &mut self.instance)
            && snapshot.restore(instance).is_ok()
        {
            self.call_sites.iter().try_for_each(|call_site| call_site.clear_nulls(instance))?;
        } else {
            self.discard_instance();
        }
        self.last_panic = Some(panic);
        let call_site = &mut self.call_sites[id.0];
        // The rows of a longer batch are retried, and counted then.
        if row_count == 1 {
            call_site.statistics.panic_count += 1;
            call_site.statistics.row_count += 1;
        }
        call_site.last_result = CallResult { panicked: true, ..CallResult::default() };
        Ok(call_site.last_result)
    }

    #[cold]
    fn discard_and_wrap_error(&mut self, id: CallSiteId, error: Error) -> Error {
        self.discard_instance();
        self.wrap_error(id, error)
    }

    fn discard_instance(&mut self) {
        (self.instance, self.snapshot) = (None, None);
        self.call_sites.iter_mut().for_each(CallSite::detach);
    }
}

impl Drop for Invoker {
    fn drop(&mut self) {
        let (Some(mut instance), Some(pool)) = (self.instance.take(), self.instance_pool.upgrade()) else { return };
        instance.set_shutdown_deadline();
        if !std::thread::panicking() && self.call_sites.iter_mut().all(|it| it.close(&mut instance).is_ok()) {
            pool.put(self.registration.clone(), instance);
        }
    }
}
