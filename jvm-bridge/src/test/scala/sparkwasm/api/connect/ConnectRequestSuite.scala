package sparkwasm.api.connect

import org.scalatest.funsuite.AnyFunSuite

import sparkwasm.errors.WasmAnalysisException

class ConnectRequestSuite extends AnyFunSuite {
  test("each type of request is parsed") {
    val register = """{"type": "register", "reference": "money", "options": {"prefix": "p_"}}"""
    assert(ConnectRequest.parse(register) == RegisterRequest("money", Map("prefix" -> "p_")))
    val upload = """{"type": "upload", "reference": "a", "destination": "b"}"""
    assert(ConnectRequest.parse(upload) == UploadRequest("a", "b"))
    assert(ConnectRequest.parse("""{"type": "listFunctions"}""") == ListFunctionsRequest())
  }

  test("an unknown type or field is rejected, without quoting the request") {
    for (json <- Seq("""{"type": "secret"}""", """{"type": "register", "secret": 1}""", """{"a": "secret"}""")) {
      assert(!intercept[WasmAnalysisException](ConnectRequest.parse(json)).getMessage.contains("secret"))
    }
  }

  test("a client of another version is told which side to upgrade") {
    def getMessage(version: Int) = intercept[WasmAnalysisException](ConnectRequest.checkVersion(version)).getMessage

    assert(getMessage(ConnectRequest.ProtocolVersion + 1).matches(".* is newer than .*upgrade the server's jar"))
    assert(getMessage(ConnectRequest.ProtocolVersion - 1).matches(".* is older than .*upgrade the client"))
  }
}
