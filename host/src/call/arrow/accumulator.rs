use arrow::array::ArrayRef;

use super::call::{Argument, ArrowCall, bind_arguments, get_constant_mask};
use crate::call::invoker::{CallSiteId, Invoker};
use crate::error::{Result, ensure, format_error};
use crate::types::function::Function;
use crate::types::resolve::Binding;

/// One call of an aggregate, whose rows come in several arrays. After an error it must be dropped.
pub struct Accumulator {
    invoker: Invoker,
    overloads: Vec<Function>,
    name: String,
    /// Opened by the first update, whose types and constants the others must have too.
    call_site: Option<(CallSiteId, Binding)>,
}

impl Accumulator {
    pub fn new(invoker: Invoker, overloads: Vec<Function>, name: String) -> Self {
        Self { invoker, overloads, name, call_site: None }
    }

    pub fn update(&mut self, arguments: &[Argument]) -> Result<()> {
        let (binding, row_count) = bind_arguments(&self.overloads, &self.name, arguments, true)?;
        let (id, first_binding) = match &self.call_site {
            Some(call_site) => call_site,
            None => {
                let id = self.invoker.add_call_site(binding.clone(), get_constant_mask(arguments))?;
                self.call_site.insert((id, binding.clone()))
            }
        };
        let get_types =
            |it: &Binding| (it.function_index, it.arguments.iter().map(ToString::to_string).collect::<Vec<_>>());
        let has_same_types = get_types(&binding) == get_types(first_binding);
        ensure!(has_same_types, InvalidArgument, "the types of the arguments of {} differ between rows", self.name);
        ArrowCall::new(&mut self.invoker, *id, binding, arguments, row_count).update_aggregate()
    }

    pub fn finish(&mut self) -> Result<ArrayRef> {
        let (id, binding) = self.call_site.take().ok_or_else(|| format_error!(Internal, "there has been no update"))?;
        ArrowCall::new(&mut self.invoker, id, binding, &[], 0).finish_aggregate()
    }
}
