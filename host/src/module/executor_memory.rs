//! The default of `executorMemory` on a cluster: what the cluster manager allows a process beyond the JVM's heap.

use crate::error::{Result, format_error};
use crate::sandbox::limits::{Limit, Settings};

/// A default for each of many slots must still admit a usual module. Python itself takes about as much.
const MIN_WORKER_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy)]
pub enum ExecutorProcess {
    Jvm,
    /// One of an executor's workers, of which there is one for each task slot.
    PythonWorker {
        machine_cores: u64,
    },
}

/// In bytes. `spark_conf` has Spark's own settings, by their full names.
pub fn get_memory_allowance(spark_conf: &Settings, process: ExecutorProcess, machine_bytes: u64) -> Result<u64> {
    let conf = SparkConf(spark_conf);
    let ExecutorProcess::PythonWorker { machine_cores } = process else { return conf.get_overhead(machine_bytes) };
    let slot_count = conf.count_task_slots(machine_cores)?;
    if let Some(text) = spark_conf.get("spark.sparkwasm.executorMemory") {
        return Ok(Limit::ExecutorMemory.parse(text)? / slot_count);
    }
    let total = match conf.get_size("spark.executor.pyspark.memory")? {
        Some(size) => size,
        None => conf.get_overhead(machine_bytes)?,
    };
    Ok((total / slot_count).max(MIN_WORKER_BYTES))
}

struct SparkConf<'a>(&'a Settings);

impl SparkConf<'_> {
    fn get_overhead(&self, machine_bytes: u64) -> Result<u64> {
        if let Some(overhead) = self.get_size("spark.executor.memoryOverhead")? {
            return Ok(overhead);
        }
        if self.get_local_threads().is_some() {
            return Ok(machine_bytes / 4);
        }
        let heap_mebibytes = self.get_size("spark.executor.memory")?.unwrap_or(1 << 30) >> 20;
        let factor = self.get_number("spark.executor.memoryOverheadFactor")?.unwrap_or(0.1);
        let minimum = self.get_size("spark.executor.minMemoryOverhead")?.unwrap_or(384 << 20);
        Ok(minimum.max(((heap_mebibytes as f64 * factor) as u64) << 20))
    }

    fn count_task_slots(&self, machine_cores: u64) -> Result<u64> {
        let master = self.get_master();
        let cores = match (self.get_local_threads(), self.get_number("spark.executor.cores")?) {
            (Some(threads), _) => threads.parse().unwrap_or(machine_cores as f64),
            (None, Some(cores)) => cores,
            // Only a standalone executor takes all of a machine's cores by default.
            (None, None) if master.starts_with("yarn") || master.starts_with("k8s") => 1.0,
            (None, None) => machine_cores as f64,
        };
        Ok(((cores / self.get_number("spark.task.cpus")?.unwrap_or(1.0)) as u64).max(1))
    }

    fn get_master(&self) -> &str {
        self.0.get("spark.master").map_or("", |master| master.trim())
    }

    /// The N of `local[N]` or `local[N,F]`, which may be `*`.
    fn get_local_threads(&self) -> Option<&str> {
        match self.get_master() {
            "local" => Some("1"),
            master => master.strip_prefix("local[")?.split([',', ']']).next().map(str::trim),
        }
    }

    /// Spark's default unit for these settings is MiB.
    fn get_size(&self, key: &str) -> Result<Option<u64>> {
        self.parse(key, |text| {
            parse_size::Config::new().with_binary().with_default_factor(1 << 20).parse_size(text).ok()
        })
    }

    fn get_number(&self, key: &str) -> Result<Option<f64>> {
        self.parse(key, |text| text.parse().ok())
    }

    fn parse<T>(&self, key: &str, parse_text: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        let parse_value = |text: &String| {
            parse_text(text.trim()).ok_or_else(|| format_error!(InvalidArgument, "cannot parse {key}={text:?}"))
        };
        self.0.get(key).map(parse_value).transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_allowance_follows_sparks_settings() {
        for (settings, jvm_mebibytes, worker_mebibytes) in [
            ("master=yarn", 384, 384),
            ("master=yarn executor.memory=20G executor.cores=8 task.cpus=2", 2048, 512),
            ("master=spark://m:1 executor.memoryOverhead=1600", 1600, 100),
            ("master=k8s://m executor.memory=4g executor.memoryOverheadFactor=0.5", 2048, 2048),
            ("master=yarn executor.pyspark.memory=3g executor.cores=3", 384, 1024),
            ("master=yarn executor.cores=32", 384, 64),
            ("master=yarn executor.cores=8 sparkwasm.executorMemory=1g", 384, 128),
            ("master=local[2,4]", 8192, 4096),
            ("master=local[*]", 8192, 512),
        ] {
            let pairs = settings.split(' ').map(|pair| pair.split_once('=').unwrap());
            let conf = pairs.map(|(key, value)| (format!("spark.{key}"), value.into())).collect();
            let actual = [ExecutorProcess::Jvm, ExecutorProcess::PythonWorker { machine_cores: 16 }]
                .map(|process| get_memory_allowance(&conf, process, 32 << 30).unwrap() >> 20);
            assert_eq!(actual, [jvm_mebibytes, worker_mebibytes], "{settings}");
        }
    }
}
