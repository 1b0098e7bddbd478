//! The macros of the sparkwasm SDK. They only parse signatures; the SDK's traits implement the conversions.

mod aggregate;
mod export;
mod function;
mod record;
mod signature;
mod state;

use proc_macro::TokenStream;
use quote::ToTokens;
use syn::parse::Parse;

/// Exports a scalar function.
///
/// `#[udf(name = "f")]` sets its SQL name; functions of one name are overloads. `#[udf(volatile)]`
/// marks it non-deterministic: equal arguments may produce different results.
///
/// A parameter may be marked `#[state]` (see [`macro@init`]) or `#[prepare]` (see `Prepare`).
/// The last may be `&mut Text` or `&mut Blob`, to write the result in place.
#[proc_macro_attribute]
pub fn udf(options: TokenStream, item: TokenStream) -> TokenStream {
    expand_attribute(options, item, function::expand_scalar)
}

/// Exports a table function: one that returns an iterator of rows, or a `Result` of one.
#[proc_macro_attribute]
pub fn udtf(options: TokenStream, item: TokenStream) -> TokenStream {
    expand_attribute(options, item, function::expand_table)
}

/// Exports an aggregate, from an `impl` block with these methods. Each may return a `Result`.
///
/// ```text
/// fn new() -> Self
/// fn update(&mut self, ...arguments)
/// fn merge(&mut self, other: Self)
/// fn save(&self) -> Vec<u8>
/// fn load(serialized: &[u8]) -> Self
/// fn finish(&self) -> ...result
/// ```
///
/// Its SQL name is the type's, in snake case, unless `#[aggregate(name = "f")]` sets another.
///
/// `#[aggregate(version = 2)]` is the version of the format that `save` writes, 1 by default. A streaming checkpoint
/// that has another version is rejected.
#[proc_macro_attribute]
pub fn aggregate(options: TokenStream, item: TokenStream) -> TokenStream {
    expand_attribute(options, item, aggregate::expand)
}

/// Marks `fn(&Setup) -> Result<T>` as the builder of the state that `#[state] name: &T` receives.
#[proc_macro_attribute]
pub fn init(options: TokenStream, item: TokenStream) -> TokenStream {
    expand_attribute(options, item, state::expand)
}

/// Makes a struct with named fields a Spark struct, for parameters and results.
#[proc_macro_derive(Record)]
pub fn record(item: TokenStream) -> TokenStream {
    syn::parse(item).and_then(record::expand).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Emits the item even if its signature is rejected, so that one mistake causes one compile error.
fn expand_attribute<Options: Parse, Item: Parse + ToTokens>(
    options: TokenStream,
    item: TokenStream,
    expand: fn(syn::Result<Options>, &mut Item) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let mut item = syn::parse_macro_input!(item as Item);
    let generated = expand(syn::parse(options), &mut item).unwrap_or_else(syn::Error::into_compile_error);
    quote::quote!(#item #generated).into()
}
