//! `#[aggregate]`.

use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, ImplItem, ImplItemFn, ItemImpl, LitStr, Type};

use crate::export::{Export, Options, redirect_print_macros};
use crate::signature::{Signature, convert_to_sdk_result, get_return_type, quote_data_type};

pub fn expand(options: syn::Result<Options>, item: &mut ItemImpl) -> syn::Result<TokenStream> {
    let update = find_method(item, "update", "(&mut self, value: T)")?;
    let signature = Signature::extract(&mut update.sig)?;
    signature.reject_writer()?;
    for member in &mut item.items {
        if let ImplItem::Fn(method) = member {
            redirect_print_macros(&mut method.block);
        }
    }

    let self_type = item.self_ty.clone();
    let default_name = match &*self_type {
        Type::Path(path) if item.generics.params.is_empty() && item.trait_.is_none() => path.path.segments.last(),
        _ => None,
    }
    .map(|last| LitStr::new(&last.ident.to_string().to_snake_case(), self_type.span()))
    .ok_or_else(|| Error::new(self_type.span(), "put #[aggregate] on a plain `impl Name { ... }`, with no generics"))?;

    let mut quote_call = |name, expected_signature, arguments: TokenStream| -> syn::Result<_> {
        let signature = &find_method(item, name, expected_signature)?.sig;
        let name = &signature.ident;
        Ok(convert_to_sdk_result(
            &get_return_type(signature),
            quote_spanned!(name.span()=> <#self_type>::#name(#arguments)),
        ))
    };
    let new = quote_call("new", "() -> Self", quote!())?;
    let merge = quote_call("merge", "(&mut self, other: Self)", quote!(self, other))?;
    let save = quote_call("save", "(&self) -> Vec<u8>", quote!(self))?;
    let load = quote_call("load", "(serialized: &[u8]) -> Result<Self>", quote!(serialized))?;
    let (reads, values) = signature.quote_argument_reads();
    let update = quote_call("update", "", quote!(__state, #(#values),*))?;
    let return_type = get_return_type(&find_method(item, "finish", "(&self) -> T")?.sig);

    let (arity, null_check, (caches, cache_pattern)) =
        (signature.get_arity(), signature.quote_null_check(), signature.quote_caches());
    let kernel = quote! {
        let mut __caches = #caches;
        __sdk::create_aggregate_kernel::<#self_type, #arity>(move |__state, __columns, __row| {
            if #null_check {
                return ::core::result::Result::Ok(());
            }
            let #cache_pattern = &mut __caches;
            #reads
            #update
        })
    };
    let (attributes, result_type) = (&item.attrs, quote_data_type(&return_type));
    let export = Export {
        options: options?,
        default_name,
        attributes,
        kind: "Aggregate",
        signature: &signature,
        result_type,
        kernel,
    };
    let registration = export.quote_registration()?;
    Ok(quote! {
        impl ::sparkwasm::__private::Aggregate for #self_type {
            fn new() -> ::core::result::Result<Self, ::sparkwasm::Error> {
                #new
            }
            fn merge(&mut self, other: Self) -> ::core::result::Result<(), ::sparkwasm::Error> {
                #merge
            }
            fn save(&mut self) -> ::core::result::Result<::std::vec::Vec<u8>, ::sparkwasm::Error> {
                #save.map(::core::convert::Into::into)
            }
            fn load(serialized: &[u8]) -> ::core::result::Result<Self, ::sparkwasm::Error> {
                #load
            }
            fn finish(
                &mut self,
                builder: &mut ::sparkwasm::__private::ColumnBuilder,
            ) -> ::core::result::Result<(), ::sparkwasm::Error> {
                ::sparkwasm::Output::write(&<#self_type>::finish(self), builder)
            }
        }
        #registration
    })
}

fn find_method<'a>(item: &'a mut ItemImpl, name: &str, expected_signature: &str) -> syn::Result<&'a mut ImplItemFn> {
    let found = item.items.iter_mut().find_map(|member| match member {
        ImplItem::Fn(method) if method.sig.ident == name => Some(method),
        _ => None,
    });
    found.ok_or_else(|| Error::new(item.self_ty.span(), format!("an aggregate needs `fn {name}{expected_signature}`")))
}
