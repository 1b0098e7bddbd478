//! `#[init]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::Nothing;
use syn::{Error, GenericArgument, ItemFn, PathArguments, ReturnType};

use crate::export::redirect_print_macros;
use crate::signature::{convert_to_sdk_result, find_result_segment};

pub fn expand(options: syn::Result<Nothing>, item: &mut ItemFn) -> syn::Result<TokenStream> {
    options?;
    redirect_print_macros(&mut item.block);
    let function = &item.sig.ident;
    let create_signature_error =
        || Error::new(function.span(), format!("write `fn {function}(setup: &Setup) -> Result<YourState>`"));
    let (ReturnType::Type(_, return_type), 1) = (&item.sig.output, item.sig.inputs.len()) else {
        return Err(create_signature_error());
    };
    let state = match find_result_segment(return_type).map(|result| &result.arguments) {
        None => return_type,
        Some(PathArguments::AngleBracketed(generics)) => match generics.args.first() {
            Some(GenericArgument::Type(state)) => state,
            _ => return Err(create_signature_error()),
        },
        Some(_) => return Err(create_signature_error()),
    };
    let build = convert_to_sdk_result(return_type, quote!(#function(__setup)));
    Ok(quote! {
        impl ::sparkwasm::__private::State for #state {
            fn get() -> &'static Self {
                ::std::thread_local! {
                    static __STATE: &'static #state = ::sparkwasm::__private::build_state(|__setup| #build);
                }
                __STATE.with(|state| *state)
            }
        }
    })
}
