//! The functions that the host calls.

use std::cell::RefCell;
use std::panic;
use std::sync::LazyLock;

use super::bindings::exports::sparkwasm::udf::guest::{self, Guest};
use super::call_site::CallSite;
use super::{Operation, host};
use crate::kernel::Function;
use crate::schema::{Field, FieldInfo, ResolvedField, Type};

/// Every export that can run user code reads this first, so it also installs the panic hook.
static FUNCTIONS: LazyLock<Vec<&Function>> = LazyLock::new(|| {
    panic::set_hook(Box::new(|info| {
        let message = info.payload_as_str().unwrap_or("(no message)");
        match info.location() {
            Some(location) => host::panicked(&format!("{message} (at {location})")),
            None => host::panicked(message),
        }
    }));
    let mut functions: Vec<_> = inventory::iter::<Function>.into_iter().collect();
    functions.sort_by_key(|function| (function.location, function.name));
    functions
});

thread_local! {
    static PENDING_FIELDS: RefCell<Vec<guest::Field>> = const { RefCell::new(Vec::new()) };
    static CALL_SITES: RefCell<Vec<Option<CallSite>>> = const { RefCell::new(Vec::new()) };
}

struct Module;

#[cfg(target_family = "wasm")]
super::bindings::export!(Module with_types_in super::bindings);

impl Guest for Module {
    fn describe() {
        for function in FUNCTIONS.iter() {
            host::declare_function(function.name, function.docs, function.kind, function.volatile);
            if function.state_version != 1 {
                host::declare_state_version(function.state_version);
            }
            function.parameters.iter().for_each(declare_field_tree);
            declare_field_tree(&Field("result", (function.get_result_type)()));
        }
    }

    fn bind_field(field: guest::Field) {
        PENDING_FIELDS.with_borrow_mut(|fields| fields.push(field));
    }

    fn open(function_index: u32, constant_mask: u64) -> u32 {
        let mut arguments = build_field_trees(&mut PENDING_FIELDS.take().into_iter(), usize::MAX);
        let result = arguments.pop().expect("the host binds the result");
        let call_site = CallSite::open(FUNCTIONS[function_index as usize], arguments, result, constant_mask);
        CALL_SITES.with_borrow_mut(|call_sites| {
            let index = call_sites.iter().position(Option::is_none).unwrap_or(call_sites.len());
            call_sites.resize_with(call_sites.len().max(index + 1), || None);
            call_sites[index] = Some(call_site);
            index as u32
        })
    }

    fn reserve(call_site_id: u32, buffer_index: u32, size: u32) -> u32 {
        with_call_site(call_site_id, |call_site| call_site.reserve_input_buffer(buffer_index as usize, size as usize))
            .expose_provenance() as u32
    }

    #[inline]
    fn run(call_site_id: u32, operation: Operation, row_count: u32) -> u32 {
        let result_descriptor = with_call_site(call_site_id, |call_site| call_site.run(operation, row_count as usize));
        result_descriptor.expose_provenance() as u32
    }

    fn close(call_site_id: u32) {
        CALL_SITES.with_borrow_mut(|call_sites| call_sites[call_site_id as usize] = None);
    }
}

#[inline]
fn with_call_site<T>(call_site_id: u32, action: impl FnOnce(&mut CallSite) -> T) -> T {
    CALL_SITES.with_borrow_mut(|call_sites| {
        action(call_sites[call_site_id as usize].as_mut().expect("the call site is open"))
    })
}

fn declare_field_tree(&Field(name, Type { type_id, nullable, precision, scale, children }): &Field) {
    let child_count = children.len() as u32;
    host::declare_field(&host::Field {
        name: name.into(),
        kind: type_id,
        nullable,
        precision,
        scale,
        children: child_count,
    });
    children.iter().for_each(declare_field_tree);
}

/// Builds up to `tree_count` trees from `fields`, which are in depth-first order.
fn build_field_trees(fields: &mut impl Iterator<Item = guest::Field>, tree_count: usize) -> Vec<ResolvedField> {
    let next_tree = |_| {
        let guest::Field { name, kind: type_id, precision, scale, children, .. } = fields.next()?;
        Some(ResolvedField {
            info: FieldInfo { name, type_id, precision, scale },
            children: build_field_trees(fields, children as usize),
        })
    };
    (0..tree_count).map_while(next_tree).collect()
}
