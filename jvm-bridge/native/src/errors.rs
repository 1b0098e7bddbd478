//! Converts errors and panics to Java exceptions. A panic that unwound into Java would kill the JVM.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use jni::errors::ErrorPolicy;
use jni::objects::{JString, JThrowable};
use jni::{Env, EnvUnowned, jni_sig, jni_str};
use sparkwasm_host::{Error, ErrorKind};

/// Throws an error or a panic of `body` as a `HostException`.
#[inline(never)]
pub fn run_or_throw<'local, T: Default>(
    mut env: EnvUnowned<'local>,
    body: impl FnOnce(&mut Env<'local>) -> anyhow::Result<T>,
) -> T {
    env.with_env(body).resolve::<ThrowHostException>()
}

/// For a `body` that needs no `Env`. Creating one costs more than a call of a cheap function does.
#[inline]
pub fn run_or_throw_without_env<T: Default>(env: EnvUnowned, body: impl FnOnce() -> Result<T, Error>) -> T {
    match panic::catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(value)) => value,
        failure => run_or_throw(env, |_| Ok(failure.unwrap_or_else(|payload| panic::resume_unwind(payload))?)),
    }
}

struct ThrowHostException;

impl<T: Default> ErrorPolicy<T, anyhow::Error> for ThrowHostException {
    type Captures<'local: 'method, 'method> = ();

    fn on_error<'local: 'method, 'method>(
        env: &mut Env<'local>,
        _: &mut (),
        error: anyhow::Error,
    ) -> jni::errors::Result<T> {
        // An exception that is already pending is the root cause.
        if !env.exception_check() {
            let error = error.downcast().unwrap_or_else(|other| ErrorKind::Internal.with_message(other));
            // The jni crate returns an error whenever an exception is pending, as this one now is.
            let _ = throw_error(env, &error);
        }
        Ok(T::default())
    }

    fn on_panic<'local: 'method, 'method>(
        env: &mut Env<'local>,
        captures: &mut (),
        payload: Box<dyn Any + Send>,
    ) -> jni::errors::Result<T> {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        Self::on_error(env, captures, anyhow::anyhow!("sparkwasm's host panicked: {}", message.unwrap_or_default()))
    }
}

fn throw_error(env: &mut Env, error: &Error) -> jni::errors::Result<()> {
    let message = JString::from_str(env, error.to_string())?;
    let exception = env.new_object(
        jni_str!("sparkwasm/jni/HostException"),
        jni_sig!("(ILjava/lang/String;)V"),
        &[(error.kind() as i32).into(), (&message).into()],
    )?;
    let exception = env.cast_local::<JThrowable>(exception)?;
    env.throw(exception)
}
