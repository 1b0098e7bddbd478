//! The methods of `sparkwasm.jni.Native`, which documents them. Structures cross as JSON.

mod call_result;
mod errors;
mod handle;
#[cfg(test)]
mod java_abi;
mod runtime;

use anyhow::Result;
use jni::objects::{JByteArray, JClass, JObjectArray, JString};
use jni::{Env, EnvUnowned, jni_mangle};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use sparkwasm_host::{CallSiteId, ErrorKind, ExecutorProcess, Operation, Options, Reference, Settings};

use call_result::pack_result;
use errors::{run_or_throw, run_or_throw_without_env};
use handle::Handle;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LoadRequest {
    name: String,
    options: Settings,
    session: Settings,
    ceilings: Settings,
    secret_names: Vec<String>,
    file_names: Vec<String>,
}

impl LoadRequest {
    fn parse_options(&self) -> sparkwasm_host::Result<Options> {
        Options::parse(&self.options, &self.session, &self.ceilings).map_err(|it| it.with_module_context(&self.name))
    }
}

fn from_json<T: DeserializeOwned>(env: &Env, text: &JString) -> Result<T> {
    Ok(serde_json::from_str(&text.try_to_string(env)?)?)
}

fn to_json<'l>(env: &mut Env<'l>, value: &impl serde::Serialize) -> Result<JString<'l>> {
    Ok(JString::from_str(env, serde_json::to_string(value)?)?)
}

fn to_id(call_site: i32) -> CallSiteId {
    CallSiteId(call_site as usize)
}

#[jni_mangle("sparkwasm.jni.Native")]
pub fn parse_reference<'l>(env: EnvUnowned<'l>, _: JClass<'l>, text: JString<'l>) -> JString<'l> {
    run_or_throw(env, |env| to_json(env, &Reference::parse(&text.try_to_string(env)?)))
}

#[jni_mangle("sparkwasm.jni.Native")]
pub fn get_memory_allowance<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    spark_conf: JString<'l>,
    machine_bytes: i64,
) -> i64 {
    run_or_throw(env, |env| {
        let spark_conf = from_json(env, &spark_conf)?;
        Ok(sparkwasm_host::get_memory_allowance(&spark_conf, ExecutorProcess::Jvm, machine_bytes as u64)? as i64)
    })
}

#[jni_mangle("sparkwasm.jni.Native")]
pub fn list_variants<'l>(env: EnvUnowned<'l>, _: JClass<'l>, functions: JString<'l>) -> JString<'l> {
    run_or_throw(env, |env| to_json(env, &sparkwasm_host::list_variants(&from_json::<Vec<_>>(env, &functions)?)))
}

#[jni_mangle("sparkwasm.jni.Native")]
pub fn resolve<'l>(env: EnvUnowned<'l>, _: JClass<'l>, overloads: JString<'l>, request: JString<'l>) -> JString<'l> {
    run_or_throw(env, |env| {
        let binding = sparkwasm_host::resolve(&from_json::<Vec<_>>(env, &overloads)?, &from_json(env, &request)?)?;
        to_json(env, &binding)
    })
}

#[jni_mangle("sparkwasm.jni.Native")]
pub fn check_size_limits<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    request: JString<'l>,
    module_size: i64,
    files_size: i64,
) {
    run_or_throw(env, |env| {
        let request: LoadRequest = from_json(env, &request)?;
        let result = request.parse_options()?.limits.check_size_limits(module_size as u64, files_size as u64);
        Ok(result.map_err(|error| error.with_module_context(&request.name))?)
    })
}

#[jni_mangle("sparkwasm.jni.Native")]
pub fn load<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    registration_id: JString<'l>,
    request: JString<'l>,
    component: JByteArray<'l>,
    files: JObjectArray<'l, JByteArray<'l>>,
) -> Handle {
    run_or_throw(env, |env| {
        let request: LoadRequest = from_json(env, &request)?;
        let mut options = request.parse_options()?;
        options.secret_names = request.secret_names;
        for (index, name) in request.file_names.into_iter().enumerate() {
            let contents = files.get_element(env, index)?;
            options.files.insert(name, env.convert_byte_array(contents)?);
        }
        let runtime = runtime::get_or_start()?;
        let registration = runtime.load(&request.name, &env.convert_byte_array(component)?, options)?;
        let registration = runtime.add_registration(registration_id.try_to_string(env)?, registration);
        Ok(Handle::new(runtime.create_invoker(registration)?))
    })
}

#[jni_mangle("sparkwasm.jni.Native")]
pub fn find<'l>(env: EnvUnowned<'l>, _: JClass<'l>, registration_id: JString<'l>) -> Handle {
    run_or_throw(env, |env| {
        let runtime = runtime::get_or_start()?;
        Ok(match runtime.find_registration(&registration_id.try_to_string(env)?) {
            Some(registration) => Handle::new(runtime.create_invoker(registration)?),
            None => Handle::default(),
        })
    })
}

#[jni_mangle("sparkwasm.jni.Native")]
pub fn shutdown(env: EnvUnowned, _: JClass) {
    run_or_throw_without_env(env, || {
        runtime::shutdown();
        Ok(())
    })
}

#[jni_mangle("sparkwasm.jni.Native")]
pub fn describe<'l>(env: EnvUnowned<'l>, _: JClass<'l>, mut handle: Handle) -> JString<'l> {
    run_or_throw(env, |env| to_json(env, &handle.get_invoker().describe()?))
}

#[jni_mangle("sparkwasm.jni.Native")]
pub fn add_call_site<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    mut handle: Handle,
    binding: JString<'l>,
    constant_mask: i64,
) -> i32 {
    run_or_throw(env, |env| {
        Ok(handle.get_invoker().add_call_site(from_json(env, &binding)?, constant_mask.cast_unsigned())?.0 as i32)
    })
}

#[jni_mangle("sparkwasm.jni.Native")]
pub fn get_result_columns(env: EnvUnowned, _: JClass, mut handle: Handle, call_site: i32) -> i64 {
    run_or_throw_without_env(env, || {
        Ok(handle.get_invoker().get_result_columns(to_id(call_site)).as_ptr().expose_provenance() as i64)
    })
}

#[jni_mangle("sparkwasm.jni.Native")]
pub fn reserve(env: EnvUnowned, _: JClass, mut handle: Handle, call_site: i32, buffer_index: i32, size: i64) -> i64 {
    run_or_throw_without_env(env, || {
        let buffer = handle.get_invoker().reserve(to_id(call_site), buffer_index as usize, size as usize)?;
        Ok(buffer.as_mut_ptr().expose_provenance() as i64)
    })
}

#[jni_mangle("sparkwasm.jni.Native")]
pub fn call(env: EnvUnowned, _: JClass, mut handle: Handle, call_site: i32, operation: i32, row_count: i32) -> i64 {
    run_or_throw_without_env(env, || {
        let result =
            handle.get_invoker().call(to_id(call_site), Operation::ALL[operation as usize], row_count as u32)?;
        Ok(pack_result(result, 0))
    })
}

#[jni_mangle("sparkwasm.jni.Native")]
pub fn call_batch(
    env: EnvUnowned,
    _: JClass,
    mut handle: Handle,
    call_site: i32,
    operation: i32,
    row_count: i32,
    is_speculative: bool,
) -> i64 {
    run_or_throw_without_env(env, || {
        let (invoker, id) = (handle.get_invoker(), to_id(call_site));
        let result = invoker.call_batch(id, Operation::ALL[operation as usize], row_count as u32, is_speculative)?;
        Ok(pack_result(result, invoker.get_batch_row_limit(id)))
    })
}

#[jni_mangle("sparkwasm.jni.Native")]
pub fn get_row_error<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    mut handle: Handle,
    call_site: i32,
    row_index: i32,
) -> JString<'l> {
    run_or_throw(env, |env| match handle.get_invoker().get_row_error(to_id(call_site), row_index as usize) {
        Some(error) => Ok(JString::from_str(env, error.to_string())?),
        None => Ok(JString::default()),
    })
}

#[jni_mangle("sparkwasm.jni.Native")]
pub fn fail<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    mut handle: Handle,
    call_site: i32,
    kind: i32,
    message: JString<'l>,
) {
    run_or_throw(env, |env| {
        let error = ErrorKind::ALL[kind as usize].with_message(message.try_to_string(env)?);
        Err(handle.get_invoker().wrap_error(to_id(call_site), error).into())
    })
}

#[jni_mangle("sparkwasm.jni.Native")]
pub fn get_statistics<'l>(env: EnvUnowned<'l>, _: JClass<'l>, mut handle: Handle, call_site: i32) -> JString<'l> {
    run_or_throw(env, |env| to_json(env, &handle.get_invoker().get_statistics(to_id(call_site))))
}

#[jni_mangle("sparkwasm.jni.Native")]
pub fn cancel(env: EnvUnowned, _: JClass, handle: Handle) {
    run_or_throw_without_env(env, || {
        handle.cancel();
        Ok(())
    })
}

#[jni_mangle("sparkwasm.jni.Native")]
pub fn close(env: EnvUnowned, _: JClass, handle: Handle) {
    run_or_throw_without_env(env, || {
        handle.close();
        Ok(())
    })
}
