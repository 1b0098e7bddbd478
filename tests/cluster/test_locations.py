"""Reading and uploading on the local file system, in the shared session."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import sparkwasm
from cluster.versions import pad_module
from support.queries import assert_raises_with
from support.sessions import override_settings


def test_upload_to_a_file_or_a_directory(spark, versions, tmp_path):
    directory = tmp_path / "new directory"
    for destination in (f"{directory}/", (directory / "renamed.wasm").as_uri()):
        assert sparkwasm.upload(spark, versions.write_file(1), destination) == versions.get_sha256(1)
    sparkwasm.upload(spark, versions.write_file(2), directory)
    contents_by_name = {path.name: path.read_bytes() for path in directory.iterdir()}
    assert contents_by_name == {"renamed.wasm": versions.get_bytes(1), "versioned.wasm": versions.get_bytes(2)}
    assert sparkwasm.register(spark, (directory / "renamed.wasm").as_uri()).sha256 == versions.get_sha256(1)


def test_upload_rejects_an_invalid_module_and_keeps_the_old_one(spark, versions, tmp_path):
    (tmp_path / "truncated.wasm").write_bytes(versions.get_bytes(2)[:5000])
    sparkwasm.upload(spark, versions.write_file(1), tmp_path / "stored.wasm")
    with assert_raises_with("cannot load module truncated"):
        sparkwasm.upload(spark, tmp_path / "truncated.wasm", tmp_path / "stored.wasm")
    assert (tmp_path / "stored.wasm").read_bytes() == versions.get_bytes(1)


def test_upload_is_atomic_for_readers(spark, versions, tmp_path):
    destination = tmp_path / "stored.wasm"
    complete_modules = [pad_module(versions.get_bytes(number)) for number in (1, 2)]
    for number, contents in enumerate(complete_modules):
        (tmp_path / f"{number}.wasm").write_bytes(contents)
    destination.write_bytes(complete_modules[0])
    with ThreadPoolExecutor(1) as pool:
        uploads = [
            pool.submit(sparkwasm.upload, spark, tmp_path / f"{index % 2}.wasm", destination) for index in range(10)
        ]
        while not uploads[-1].done():
            is_complete = destination.read_bytes() in complete_modules
            assert is_complete
    assert len({upload.result() for upload in uploads}) == 2


def test_upload_through_a_connector_that_cannot_rename_over_a_file(spark, versions, tmp_path):
    # Under a custom scheme, Hadoop's view file system has only the FileSystem API, with no overwriting rename.
    connector = {
        "fs.plain.impl": "org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme",
        "fs.viewfs.mounttable.store.link./udfs": tmp_path.as_uri(),
    }
    with override_settings(spark, connector):
        for number in (1, 2):
            sparkwasm.upload(spark, versions.write_file(number), "plain://store/udfs/versioned.wasm")
    assert [path.read_bytes() for path in tmp_path.glob("*.wasm")] == [versions.get_bytes(2)]
    assert not list(tmp_path.glob("*.part"))


def test_a_name_resolves_to_the_first_directory_that_contains_it(spark, versions, tmp_path):
    directories = [tmp_path, Path(versions.write_file(2)).parent, Path(versions.write_file(1)).parent]
    with override_settings(spark, {"spark.sparkwasm.path": ", ".join(directory.as_uri() for directory in directories)}):
        assert sparkwasm.register(spark, "versioned").sha256 == versions.get_sha256(2)


@pytest.mark.parametrize(
    ("reference", "substring"),
    [
        ("absent.wasm", "/absent.wasm: there is no such file"),
        ("absent", "set spark.sparkwasm.path"),
        ("builtin:absent", "there is no built-in module absent"),
        ("/", "it is a directory"),
        ("unknown://bucket/a.wasm", 'No FileSystem for scheme "unknown"'),
        ("unbuilt://bucket/a.wasm", "cannot read unbuilt://bucket/a.wasm: java.lang.RuntimeException"),
    ],
)
def test_an_unreadable_reference_is_named_in_the_error(spark, reference, substring):
    with override_settings(spark, {"fs.unbuilt.impl": "example.MissingConnector"}), assert_raises_with(substring):
        sparkwasm.register(spark, reference)


@pytest.mark.parametrize("password", ["hunter2", "hunter2/more"])
def test_a_password_in_a_uri_is_redacted(spark, password):
    with assert_raises_with("cannot read viewfs://store/a.wasm") as exc_info:
        sparkwasm.register(spark, f"viewfs://user:{password}@store/a.wasm")
    assert "hunter2" not in str(exc_info.value) + str(exc_info.value._stackTrace)
