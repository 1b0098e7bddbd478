//! `#[derive(Record)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Data, DataStruct, DeriveInput, Error, Fields, Lifetime, parse_quote};

use crate::signature::quote_data_type;

pub fn expand(mut item: DeriveInput) -> syn::Result<TokenStream> {
    let record = &item.ident;
    let Data::Struct(DataStruct { fields: Fields::Named(fields), .. }) = &mut item.data else {
        return Err(Error::new(record.span(), "a Record is a struct with named fields: `struct Name { field: T }`"));
    };
    if let Some(generic) = item.generics.type_params().next() {
        return Err(Error::new(generic.span(), "Spark needs concrete types: remove the type parameter"));
    }

    let mut collector = LifetimeCollector::default();
    collector.visit_fields_named_mut(fields);
    let lifetimes = collector.0;
    let mut read_generics = item.generics.clone();
    read_generics.params.insert(0, parse_quote!('__column: #(#lifetimes)+*));
    let (read_generics, ..) = read_generics.split_for_impl();
    let (impl_generics, type_generics, where_clause) = item.generics.split_for_impl();

    let (mut types, mut reads, mut writes) = (Vec::new(), Vec::new(), Vec::new());
    let (read_arguments, receiver, builder) = (quote!(column, row), quote!(self), quote!(builder));
    for (index, field) in fields.named.iter().enumerate() {
        let (member, span, ty) = (&field.ident, field.ty.span(), quote_data_type(&field.ty));
        let name = member.as_ref().map(|member| member.unraw().to_string());
        types.push(quote!(__sdk::Field(#name, #ty)));
        reads.push(quote_spanned!(span=> #member: __sdk::read_field::<_, CHECK_TYPE>(#read_arguments, #index, #name)?));
        writes.push(
            quote_spanned!(span=> ::sparkwasm::Output::write(&#receiver.#member, #builder.get_child_mut(#index))?;),
        );
    }
    Ok(quote! {
        const _: () = {
            use ::core::result::Result::{self, Ok};
            use ::sparkwasm::__private as __sdk;

            impl #impl_generics __sdk::Typed for #record #type_generics #where_clause {
                const TYPE: __sdk::Type = __sdk::Type::nested(__sdk::TypeId::Struct, &[#(#types),*]);
            }

            impl #read_generics ::sparkwasm::Argument<'__column> for #record #type_generics #where_clause {
                #[inline]
                fn read<const CHECK_TYPE: bool>(
                    column: &'__column __sdk::Column,
                    row: usize,
                ) -> Result<Self, ::sparkwasm::Error> {
                    column.check_type::<CHECK_TYPE>(__sdk::TypeId::Struct)?;
                    Ok(Self { #(#reads),* })
                }
            }

            impl #impl_generics ::sparkwasm::Output for #record #type_generics #where_clause {
                #[inline]
                fn write(&self, builder: &mut __sdk::ColumnBuilder) -> Result<(), ::sparkwasm::Error> {
                    #(#writes)*
                    builder.finish_struct_row();
                    Ok(())
                }
            }
        };
    })
}

/// Collects the lifetimes in a record's fields, which the input column must outlive.
#[derive(Default)]
struct LifetimeCollector(Vec<Lifetime>);

impl VisitMut for LifetimeCollector {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if !self.0.contains(lifetime) {
            self.0.push(lifetime.clone());
        }
    }
}
