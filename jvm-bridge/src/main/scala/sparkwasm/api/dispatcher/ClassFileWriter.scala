package sparkwasm.api.dispatcher

import org.apache.xbean.asm9.{ClassWriter, Opcodes, Type}

import sparkwasm.api.FunctionBuilder
import sparkwasm.jni.Field
import sparkwasm.jni.HostAbi.{ErrorMode, TypeId}

/** Writes `class NAME extends NamedDispatcher implements UDFn<Object, ..., R>`, from which Spark reads n and R. */
private[dispatcher] object ClassFileWriter {
  private val Parent = Type.getInternalName(classOf[NamedDispatcher])
  private val ObjectDescriptor = "Ljava/lang/Object;"

  private val javaClasses: Map[TypeId, Class[_]] = Map(
    TypeId.Boolean -> classOf[java.lang.Boolean],
    TypeId.Int8 -> classOf[java.lang.Byte],
    TypeId.Int16 -> classOf[java.lang.Short],
    TypeId.Int32 -> classOf[java.lang.Integer],
    TypeId.Int64 -> classOf[java.lang.Long],
    TypeId.Float32 -> classOf[java.lang.Float],
    TypeId.Float64 -> classOf[java.lang.Double],
    TypeId.String -> classOf[String],
    TypeId.Binary -> classOf[Array[Byte]],
    TypeId.Date -> classOf[java.time.LocalDate],
    TypeId.Timestamp -> classOf[java.time.Instant],
    TypeId.TimestampNtz -> classOf[java.time.LocalDateTime],
    TypeId.Months -> classOf[java.time.Period],
    TypeId.Micros -> classOf[java.time.Duration],
    TypeId.List -> classOf[java.util.List[_]],
    TypeId.Map -> classOf[java.util.Map[_, _]]
  )

  def write(className: String, builder: FunctionBuilder): Array[Byte] = {
    val first = builder.overloads.head
    val arity = first.parameters.size
    require(arity <= 22, s"Spark's Java functions take at most 22 arguments; use `register` for ${first.name}")
    val interface = s"org/apache/spark/sql/api/java/UDF$arity"
    val returnType = formatSignature(first.result)
      .filter(_ => builder.errorMode != ErrorMode.ReturnErrorStruct)
      .getOrElse(ObjectDescriptor)

    val writer = new ClassWriter(ClassWriter.COMPUTE_MAXS)
    val generics = s"L$Parent;L$interface<${ObjectDescriptor * arity}$returnType>;"
    writer.visit(Opcodes.V1_8, Opcodes.ACC_PUBLIC, className.replace('.', '/'), generics, Parent, Array(interface))
    val constructor = writer.visitMethod(Opcodes.ACC_PUBLIC, "<init>", "()V", null, null)
    constructor.visitVarInsn(Opcodes.ALOAD, 0)
    constructor.visitIntInsn(Opcodes.BIPUSH, arity)
    constructor.visitMethodInsn(Opcodes.INVOKESPECIAL, Parent, "<init>", "(I)V", false)
    constructor.visitInsn(Opcodes.RETURN)
    constructor.visitMaxs(0, 0)
    writer.toByteArray
  }

  /** No Java type tells Spark a struct's fields or a decimal's scale. */
  private def formatSignature(field: Field): Option[String] = {
    val children = field.children.map(formatSignature)
    javaClasses.get(field.typeId).filter(_ => children.forall(_.isDefined)).map { javaClass =>
      if (children.isEmpty) Type.getDescriptor(javaClass)
      else s"L${Type.getInternalName(javaClass)}<${children.flatten.mkString}>;"
    }
  }
}
