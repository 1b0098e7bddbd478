//! `#[udf]` and `#[udtf]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, ItemFn, LitStr, ReturnType, Type};

use crate::export::{Export, Options, redirect_print_macros};
use crate::signature::{Signature, convert_to_sdk_result, quote_data_type};

pub fn expand_scalar(options: syn::Result<Options>, item: &mut ItemFn) -> syn::Result<TokenStream> {
    let signature = extract_signature(item)?;
    let (function, return_type) = (&item.sig.ident, &signature.return_type);
    if let Type::ImplTrait(_) = return_type {
        return Err(Error::new(return_type.span(), "return a Vec for an array, or use #[udtf] for many rows"));
    }
    if signature.is_numeric() {
        let (arity, indices) = (signature.get_arity(), 0..signature.get_arity());
        let kernel = quote! {
            __sdk::create_numeric_kernel::<#arity, _>(|__columns, __row| {
                #function(#(__sdk::read_number(&__columns[#indices], __row)),*)
            })
        };
        return export_function(options?, item, "Scalar", &signature, quote_data_type(return_type), kernel);
    }
    let (reads, values) = signature.quote_argument_reads();
    let output = quote!(__output);
    let (result_type, write) = match &signature.writer {
        Some(writer) => (
            quote_data_type(writer),
            quote_spanned!(return_type.span()=> __sdk::write_with::<#writer, _>(#output, |__writer| {
                #function(#(#values,)* __writer)
            })),
        ),
        None => (
            quote_data_type(return_type),
            quote_spanned! {return_type.span()=>
                <#return_type as ::sparkwasm::Output>::write(&#function(#(#values),*), #output)
            },
        ),
    };
    let (arity, null_check, (caches, cache_pattern)) =
        (signature.get_arity(), signature.quote_null_check(), signature.quote_caches());
    let kernel = quote! {
        let mut __caches = #caches;
        __sdk::create_scalar_kernel::<#arity, { #result_type.is_fixed_width() }>(move |__columns, __row, __output| {
            if #null_check {
                __output.push_null();
                return ::core::result::Result::Ok(());
            }
            let #cache_pattern = &mut __caches;
            #reads
            #write
        })
    };
    export_function(options?, item, "Scalar", &signature, result_type, kernel)
}

pub fn expand_table(options: syn::Result<Options>, item: &mut ItemFn) -> syn::Result<TokenStream> {
    let signature = extract_signature(item)?;
    signature.reject_writer()?;
    let function = &item.sig.ident;
    let (reads, values) = signature.quote_argument_reads();
    let call = convert_to_sdk_result(&signature.return_type, quote!(#function(#(#values),*)));
    let row_writer = quote_spanned!(signature.return_type.span()=> __sdk::create_row_writer(#call?));
    let result_type = quote! {{
        fn __unreachable<T>() -> T {
            ::core::unreachable!()
        }
        __sdk::get_item_type(|| { #(let #values = __unreachable();)* #call })
    }};
    let (arity, null_check, (caches, cache_pattern)) =
        (signature.get_arity(), signature.quote_null_check(), signature.quote_caches());
    let kernel = quote! {
        __sdk::create_table_kernel::<_, #arity>(#caches, move |#cache_pattern, __columns| {
            let __row = 0;
            if #null_check {
                return ::core::result::Result::Ok(::core::option::Option::None);
            }
            #reads
            ::core::result::Result::Ok(::core::option::Option::Some(#row_writer))
        })
    };
    export_function(options?, item, "Table", &signature, result_type, kernel)
}

fn extract_signature(item: &mut ItemFn) -> syn::Result<Signature> {
    let signature = Signature::extract(&mut item.sig)?;
    if let Some(receiver) = item.sig.receiver() {
        return Err(Error::new(receiver.span(), "export a free function; it can take `#[state] name: &T` for `self`"));
    }
    if matches!(item.sig.output, ReturnType::Default) && signature.writer.is_none() {
        return Err(Error::new(item.sig.ident.span(), "return a value, or take `out: &mut Text` to write one"));
    }
    redirect_print_macros(&mut item.block);
    Ok(signature)
}

fn export_function(
    options: Options,
    item: &ItemFn,
    kind: &'static str,
    signature: &Signature,
    result_type: TokenStream,
    kernel: TokenStream,
) -> syn::Result<TokenStream> {
    let default_name = LitStr::new(&item.sig.ident.unraw().to_string(), item.sig.ident.span());
    Export { options, default_name, attributes: &item.attrs, kind, signature, result_type, kernel }.quote_registration()
}
