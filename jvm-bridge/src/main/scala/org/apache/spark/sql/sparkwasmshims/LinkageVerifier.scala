package org.apache.spark.sql.sparkwasmshims

import scala.collection.mutable

import org.apache.xbean.asm9.{ClassReader, ClassVisitor, FieldVisitor, MethodVisitor, Opcodes, Type}

/**
 * Resolves the references to Spark in the jar's bytecode, as the JVM would on reaching each. It reads class files,
 * since reflection fails on a class whose signatures name one of Spark's optional dependencies.
 *
 * Classes have their internal names, and a member's signature is its name and then its descriptor.
 */
private final class LinkageVerifier {
  val problems: mutable.Set[String] = mutable.LinkedHashSet.empty

  private val checkedClasses = mutable.Set.empty[String]
  private val declarations = mutable.Map.empty[String, Declarations]

  /** For a class of the jar, also checks all that it uses, and that it implements every abstract method. */
  def checkClass(name: String): Unit = if (checkedClasses.add(name)) {
    val hierarchy = getHierarchy(name)
    if (name.contains("sparkwasm")) {
      if (!hierarchy.head.isAbstract) {
        val unimplemented =
          hierarchy.flatMap(_.abstractMembers).filterNot(it => hierarchy.exists(_.concreteMembers(it)))
        problems ++= unimplemented.map(signature => s"$name does not implement $signature")
      }
      readClass(name, ReferenceVisitor, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES)
    }
  }

  def checkMember(owner: String, signature: String): Unit = if (isChecked(owner)) {
    checkClass(owner)
    val candidates = if (signature.startsWith("<init>")) getHierarchy(owner).take(1) else getHierarchy(owner)
    if (!candidates.exists(it => it.concreteMembers(signature) || it.abstractMembers(signature))) {
      problems += s"$owner.$signature is missing"
    }
  }

  private def isChecked(name: String): Boolean = name.startsWith("org/apache/spark/") || name.startsWith("sparkwasm/")

  /** The class, and then its supertypes. */
  private def getHierarchy(name: String): Seq[Declarations] =
    declarations.getOrElseUpdate(name, readDeclarations(name)).hierarchy

  private def readDeclarations(name: String): Declarations = {
    val declared = new Declarations
    // The JDK's class files may be newer than Spark's ASM can read.
    if (!name.startsWith("java/")) readClass(name, declared, ClassReader.SKIP_CODE)
    else {
      val loaded = Class.forName(name.replace('/', '.'))
      (loaded.getMethods ++ loaded.getDeclaredMethods).foreach { method =>
        declared.addMember(method.getModifiers, method.getName + Type.getMethodDescriptor(method))
      }
    }
    declared
  }

  private def readClass(name: String, visitor: ClassVisitor, options: Int): Unit =
    Option(getClass.getResourceAsStream(s"/$name.class")) match {
      case None         => problems += s"$name is missing"
      case Some(stream) =>
        try new ClassReader(stream).accept(visitor, options)
        finally stream.close()
    }

  private final class Declarations extends ClassVisitor(Opcodes.ASM9) {
    val abstractMembers, concreteMembers = mutable.Set.empty[String]
    var isAbstract = false
    private var supertypes = Seq.empty[String]

    lazy val hierarchy: Seq[Declarations] = (this +: supertypes.flatMap(getHierarchy)).distinct

    def addMember(access: Int, signature: String): Unit =
      (if ((access & Opcodes.ACC_ABSTRACT) != 0) abstractMembers else concreteMembers) += signature

    override def visit(
        version: Int,
        access: Int,
        name: String,
        genericSignature: String,
        parent: String,
        interfaces: Array[String]
    ): Unit = {
      isAbstract = (access & Opcodes.ACC_ABSTRACT) != 0
      supertypes = parent +: interfaces.toSeq
    }

    override def visitField(
        access: Int,
        name: String,
        descriptor: String,
        genericSignature: String,
        value: Any
    ): FieldVisitor = {
      addMember(access, name + descriptor)
      null
    }

    override def visitMethod(
        access: Int,
        name: String,
        descriptor: String,
        genericSignature: String,
        exceptions: Array[String]
    ): MethodVisitor = {
      addMember(access, name + descriptor)
      null
    }
  }

  private object ReferenceVisitor extends ClassVisitor(Opcodes.ASM9) {
    override def visitMethod(
        access: Int,
        method: String,
        descriptor: String,
        genericSignature: String,
        exceptions: Array[String]
    ): MethodVisitor =
      new MethodVisitor(Opcodes.ASM9) {
        override def visitFieldInsn(opcode: Int, owner: String, name: String, descriptor: String): Unit =
          checkMember(owner, name + descriptor)

        // scalac forwards each method of a trait to a static one. If Spark lacks that, nothing calls it.
        override def visitMethodInsn(
            opcode: Int,
            owner: String,
            name: String,
            descriptor: String,
            isInterface: Boolean
        ): Unit =
          if (name != method + "$") checkMember(owner, name + descriptor)

        override def visitTypeInsn(opcode: Int, name: String): Unit = if (isChecked(name)) checkClass(name)
      }
  }
}
