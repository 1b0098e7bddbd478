package sparkwasm.jni

import com.fasterxml.jackson.databind.json.JsonMapper
import com.fasterxml.jackson.module.scala.DefaultScalaModule

private[sparkwasm] object Json {
  private val mapper = JsonMapper.builder().addModule(DefaultScalaModule).build()

  def write(value: Any): String = mapper.writeValueAsString(value)

  def read[T](text: String, valueClass: Class[T]): T = mapper.readValue(text, valueClass)
}
