package sparkwasm.jni

/** What the host does without an invoker. */
private[sparkwasm] object Host {
  def parseReference(text: String): Reference = {
    NativeLibrary.load()
    Json.read(Native.parseReference(text), classOf[Reference])
  }

  def getMemoryAllowance(sparkConf: Map[String, String], machineBytes: Long): Long = {
    NativeLibrary.load()
    Native.getMemoryAllowance(Json.write(sparkConf), machineBytes)
  }

  def listVariants(functions: Seq[AliasedFunction]): Seq[Variant] = {
    NativeLibrary.load()
    Json.read(Native.listVariants(Json.write(functions)), classOf[Array[Variant]]).toList
  }

  def resolve(overloads: Seq[Overload], request: ResolveRequest): Binding = {
    NativeLibrary.load()
    Json.read(Native.resolve(Json.write(overloads), Json.write(request)), classOf[Binding])
  }

  def checkSizeLimits(request: LoadRequest, moduleSize: Long, filesSize: Long): Unit = {
    NativeLibrary.load()
    Native.checkSizeLimits(Json.write(request), moduleSize, filesSize)
  }

  def shutdown(): Unit = if (NativeLibrary.isLoaded) Native.shutdown()
}
