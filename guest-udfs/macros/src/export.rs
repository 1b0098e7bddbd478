//! The registration code that scalar, aggregate and table functions share.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Block, Expr, ExprLit, Ident, Lit, LitInt, LitStr, parse_quote};

use crate::signature::Signature;

#[derive(Default)]
pub struct Options {
    name: Option<LitStr>,
    volatile: bool,
    version: Option<LitInt>,
}

impl Parse for Options {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut options = Self::default();
        let parser = syn::meta::parser(|meta| {
            if meta.path.is_ident("name") {
                options.name = Some(meta.value()?.parse()?);
            } else if meta.path.is_ident("volatile") {
                options.volatile = true;
            } else if meta.path.is_ident("version") {
                options.version = Some(meta.value()?.parse()?);
            } else {
                return Err(
                    meta.error("the options are `name = \"...\"`, `volatile` and, for an aggregate, `version = N`")
                );
            }
            Ok(())
        });
        parser.parse2(input.parse()?)?;
        Ok(options)
    }
}

pub struct Export<'a> {
    pub options: Options,
    pub default_name: LitStr,
    pub attributes: &'a [Attribute],
    pub kind: &'static str,
    pub signature: &'a Signature,
    /// An expression for the result's `Type`.
    pub result_type: TokenStream,
    /// An expression for the `Kernel`.
    pub kernel: TokenStream,
}

impl Export<'_> {
    pub fn quote_registration(self) -> syn::Result<TokenStream> {
        let Self { options, default_name, attributes, kind, signature, result_type, kernel } = self;
        let name = options.name.unwrap_or(default_name);
        if !is_sql_name(&name.value()) {
            let message = "a SQL name starts with a letter and has only ASCII letters, digits and `_`; \
                          set one with `name = \"...\"`";
            return Err(syn::Error::new(name.span(), message));
        }
        let state_version: u32 = match options.version {
            Some(version) if kind != "Aggregate" => {
                return Err(syn::Error::new(version.span(), "only an aggregate has a state, and so a `version`"));
            }
            version => version.map_or(Ok(1), |version| version.base10_parse())?,
        };
        let (docs, volatile) = (extract_docs(attributes), options.volatile);
        let kind = Ident::new(kind, Span::call_site());
        let (parameters, states) = (signature.quote_fields(), signature.quote_state_lookups());
        Ok(quote! {
            ::sparkwasm::__private::submit! {{
                use ::sparkwasm::__private as __sdk;
                __sdk::Function {
                    name: #name,
                    docs: #docs,
                    kind: __sdk::FunctionKind::#kind,
                    volatile: #volatile,
                    state_version: #state_version,
                    location: (::core::file!(), ::core::line!()),
                    parameters: &[#parameters],
                    get_result_type: || #result_type,
                    create_kernel: || { #states #kernel },
                }
            }}
        })
    }
}

/// Shadows `println!` and `eprintln!` in `body` with the SDK's macro, which writes to the executor's log.
pub fn redirect_print_macros(body: &mut Block) {
    let import = parse_quote! {
        #[allow(unused_imports)]
        use ::sparkwasm::{println, println as eprintln};
    };
    let statements = std::mem::take(&mut body.stmts);
    body.stmts = std::iter::once(import).chain(statements).collect();
}

fn is_sql_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|next| next.is_ascii_alphanumeric() || next == '_')
}

fn extract_docs(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter(|attribute| attribute.path().is_ident("doc")).filter_map(|attribute| {
        let Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) = &attribute.meta.require_name_value().ok()?.value else {
            return None;
        };
        let line = line.value();
        Some(line.strip_prefix(' ').unwrap_or(&line).to_owned())
    });
    lines.collect::<Vec<_>>().join("\n")
}
