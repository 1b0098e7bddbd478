//! A function's parameters, and the code that supplies each.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Error, FnArg, GenericParam, Ident, Lifetime, Pat, PatType, ReturnType, Safety, Type, parse_quote};

pub struct Signature {
    parameters: Vec<Parameter>,
    /// The `T` of a final `&mut T` parameter.
    pub writer: Option<Type>,
    pub return_type: Type,
}

struct Parameter {
    name: String,
    /// The generated variable that holds the state, or the cache of prepared values.
    variable: Ident,
    role: Role,
    ty: Type,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Argument,
    Prepared,
    State,
}

impl Signature {
    /// Parses `signature`, and removes `#[state]` and `#[prepare]` from its parameters, since rustc does not know them.
    pub fn extract(signature: &mut syn::Signature) -> syn::Result<Self> {
        let typed = signature.inputs.iter_mut().filter_map(|input| match input {
            FnArg::Typed(typed) => Some(typed),
            FnArg::Receiver(_) => None,
        });
        let inputs: Vec<_> = typed.map(|input| (extract_role(input), input.clone())).collect();
        reject_unsupported(signature)?;

        let mut parsed = Self { parameters: Vec::new(), writer: None, return_type: get_return_type(signature) };
        for (index, (role, input)) in inputs.into_iter().enumerate() {
            if let Some(writer) = &parsed.writer {
                return Err(Error::new(writer.span(), "make the `&mut` output the last parameter"));
            }
            let ty = match (role, erase_lifetimes(&input.ty)) {
                (_, Type::ImplTrait(ty)) => return Err(Error::new(ty.span(), "name a concrete type, such as &str")),
                (Role::Argument, Type::Reference(reference)) if reference.mutability.is_some() => {
                    parsed.writer = Some(*reference.elem);
                    continue;
                }
                (Role::Argument, ty) => ty,
                (_, Type::Reference(reference)) if reference.mutability.is_none() => *reference.elem,
                (_, ty) => {
                    return Err(Error::new(
                        ty.span(),
                        "#[state] and #[prepare] parameters are shared references: write `&T`",
                    ));
                }
            };
            let name = match &*input.pat {
                Pat::Ident(pattern) => pattern.ident.unraw().to_string(),
                _ => format!("arg{}", index + 1),
            };
            parsed.parameters.push(Parameter { name, variable: format_ident!("__parameter{index}"), role, ty });
        }
        Ok(parsed)
    }

    pub fn reject_writer(&self) -> syn::Result<()> {
        match &self.writer {
            Some(writer) => Err(Error::new(writer.span(), "only a #[udf] can take a `&mut` output: return the values")),
            None => Ok(()),
        }
    }

    /// The number of arguments that SQL passes.
    pub fn get_arity(&self) -> usize {
        self.get_sql_parameters().count()
    }

    /// Whether all parameters and the result are primitive numbers. A macro cannot resolve type aliases.
    pub fn is_numeric(&self) -> bool {
        const NUMERIC_TYPES: [&str; 6] = ["i8", "i16", "i32", "i64", "f32", "f64"];
        let is_number =
            |ty: &Type| matches!(ty, Type::Path(ty) if NUMERIC_TYPES.iter().any(|name| ty.path.is_ident(name)));
        let takes_numbers =
            self.parameters.iter().all(|parameter| parameter.role == Role::Argument && is_number(&parameter.ty));
        takes_numbers && self.writer.is_none() && is_number(&self.return_type)
    }

    pub fn quote_fields(&self) -> TokenStream {
        let fields = self.get_sql_parameters().map(|parameter| {
            let (name, ty) = (&parameter.name, parameter.quote_sql_type());
            quote!(__sdk::Field(#name, #ty))
        });
        quote!(#(#fields),*)
    }

    pub fn quote_state_lookups(&self) -> TokenStream {
        let lookups = self.filter_by_role(Role::State).map(
            |Parameter { variable, ty, .. }| quote_spanned!(ty.span()=> let #variable = <#ty as __sdk::State>::get();),
        );
        quote!(#(#lookups)*)
    }

    /// A tuple of empty caches for the prepared parameters, and a pattern that destructures it.
    pub fn quote_caches(&self) -> (TokenStream, TokenStream) {
        let (names, types): (Vec<_>, Vec<_>) =
            self.filter_by_role(Role::Prepared).map(|parameter| (&parameter.variable, &parameter.ty)).unzip();
        (quote!((#(__sdk::PreparedCache::<#types>::default(),)*)), quote!((#(#names,)*)))
    }

    /// An expression that is true if `__row` of `__columns` has a NULL for a parameter that is not an `Option`.
    pub fn quote_null_check(&self) -> TokenStream {
        let checks = self.get_sql_parameters().enumerate().map(|(index, parameter)| {
            let ty = parameter.quote_sql_type();
            quote!(__sdk::is_null_short_circuit(const { #ty.nullable }, &__columns[#index], __row))
        });
        quote!(false #(|| #checks)*)
    }

    /// Statements that read `__row` of `__columns`, and the variables that then hold each parameter.
    pub fn quote_argument_reads(&self) -> (TokenStream, Vec<Ident>) {
        // Within `quote_spanned!` a local would take the hygiene of the user's tokens, which a `macro_rules!` changes.
        let row = quote!(__row);
        let mut columns = (0..self.get_arity()).map(|index| quote!(&__columns[#index]));
        let mut statements = TokenStream::new();
        let mut values = Vec::new();
        for (index, Parameter { variable, role, ty, .. }) in self.parameters.iter().enumerate() {
            let value = format_ident!("__value{index}");
            let column = if *role == Role::State { None } else { columns.next() };
            statements.extend(match role {
                Role::Argument => quote_spanned!(ty.span()=> let #value = __sdk::read_argument::<#ty>(#column, #row)?;),
                Role::Prepared => {
                    quote_spanned!(ty.span()=> let #value = __sdk::get_prepared::<#ty>(#variable, #column, #row)?;)
                }
                Role::State => quote!(let #value = #variable;),
            });
            values.push(value);
        }
        (statements, values)
    }

    fn get_sql_parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| parameter.role != Role::State)
    }

    fn filter_by_role(&self, role: Role) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(move |parameter| parameter.role == role)
    }
}

impl Parameter {
    /// An expression for the `Type` that SQL passes.
    fn quote_sql_type(&self) -> TokenStream {
        let ty = &self.ty;
        match self.role {
            Role::Prepared => quote_spanned!(ty.span()=> ::sparkwasm::__private::get_source_type::<#ty>()),
            _ => quote_data_type(ty),
        }
    }
}

pub fn quote_data_type(ty: &Type) -> TokenStream {
    quote_spanned!(ty.span()=> <#ty as ::sparkwasm::__private::Typed>::TYPE)
}

pub fn get_return_type(signature: &syn::Signature) -> Type {
    match &signature.output {
        ReturnType::Default => parse_quote!(()),
        ReturnType::Type(_, ty) => erase_lifetimes(ty),
    }
}

/// The last path segment of `ty`, if it is named `Result`.
pub fn find_result_segment(ty: &Type) -> Option<&syn::PathSegment> {
    let Type::Path(path) = ty else { return None };
    path.path.segments.last().filter(|last| last.ident == "Result")
}

/// Converts `call` to a `Result` with the SDK's error type, whether or not `return_type` is a `Result`.
pub fn convert_to_sdk_result(return_type: &Type, call: TokenStream) -> TokenStream {
    match find_result_segment(return_type) {
        Some(_) => quote_spanned!(return_type.span()=> #call.map_err(::sparkwasm::Error::new)),
        None => quote_spanned!(return_type.span()=> ::core::result::Result::<_, ::sparkwasm::Error>::Ok(#call)),
    }
}

fn extract_role(input: &mut PatType) -> Role {
    let mut role = Role::Argument;
    input.attrs.retain(|attribute| {
        let role_attributes = [("state", Role::State), ("prepare", Role::Prepared)];
        let found = role_attributes.into_iter().find(|(name, _)| attribute.path().is_ident(name));
        role = found.map_or(role, |(_, role)| role);
        found.is_none()
    });
    role
}

fn reject_unsupported(signature: &syn::Signature) -> syn::Result<()> {
    let generic = signature.generics.params.iter().find(|parameter| !matches!(parameter, GenericParam::Lifetime(_)));
    let unsafe_span = if let Safety::Unsafe(token) = &signature.safety { Some(token.span) } else { None };
    let violations = [
        (signature.asyncness.map(|token| token.span), "a module has no async runtime: remove `async`"),
        (unsafe_span, "Spark cannot uphold a safety contract: remove `unsafe`"),
        (
            generic.map(Spanned::span),
            "Spark needs concrete types: write one function for each, with the same `name = \"...\"`",
        ),
    ];
    match violations.into_iter().find_map(|(span, message)| Some(Error::new(span?, message))) {
        Some(error) => Err(error),
        None => Ok(()),
    }
}

/// The function's lifetime parameters are not in scope in the generated code.
fn erase_lifetimes(ty: &Type) -> Type {
    struct LifetimeEraser;
    impl VisitMut for LifetimeEraser {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            *lifetime = Lifetime::new("'_", lifetime.span());
        }
    }
    let mut ty = ty.clone();
    LifetimeEraser.visit_type_mut(&mut ty);
    ty
}
