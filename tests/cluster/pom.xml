<?xml version="1.0" encoding="UTF-8"?>
<!-- What the cluster tests need besides Spark. Each profile is one class path. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>sparkwasm</groupId>
  <artifactId>cluster-tests</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <properties>
    <!-- The tests set the first three to suit their Spark. -->
    <hadoop.version>3.5.0</hadoop.version>
    <delta.artifact>delta-spark_2.13</delta.artifact>
    <delta.version>4.0.1</delta.version>
    <aws.version>2.35.4</aws.version>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>s3a</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>hadoop-aws</artifactId>
          <version>${hadoop.version}</version>
          <exclusions>
            <!-- The whole AWS SDK, of which S3 is a small part. -->
            <exclusion>
              <groupId>software.amazon.awssdk</groupId>
              <artifactId>bundle</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
        <dependency>
          <groupId>software.amazon.awssdk</groupId>
          <artifactId>s3-transfer-manager</artifactId>
          <version>${aws.version}</version>
        </dependency>
        <dependency>
          <groupId>software.amazon.awssdk</groupId>
          <artifactId>apache-client</artifactId>
          <version>${aws.version}</version>
        </dependency>
        <dependency>
          <groupId>software.amazon.awssdk</groupId>
          <artifactId>netty-nio-client</artifactId>
          <version>${aws.version}</version>
        </dependency>
      </dependencies>
    </profile>

    <profile>
      <id>hdfs</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>hadoop-client-minicluster</artifactId>
          <version>${hadoop.version}</version>
          <exclusions>
            <!-- Spark has the rest of Hadoop. -->
            <exclusion>
              <groupId>*</groupId>
              <artifactId>*</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
        <dependency>
          <groupId>org.junit.jupiter</groupId>
          <artifactId>junit-jupiter-api</artifactId>
          <version>5.11.4</version>
        </dependency>
        <dependency>
          <groupId>org.mockito</groupId>
          <artifactId>mockito-core</artifactId>
          <version>4.11.0</version>
        </dependency>
      </dependencies>
    </profile>

    <profile>
      <id>delta</id>
      <dependencies>
        <dependency>
          <groupId>io.delta</groupId>
          <artifactId>${delta.artifact}</artifactId>
          <version>${delta.version}</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
