package dev.tao.system;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.tao.client.Tao;
import dev.tao.node.placement.Databases;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Futures;
import dev.tao.protocol.async.Joins;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-classes/") && !location.contains("-tests.jar"))
            .importPackages("dev.tao");
    private static final String[] ROLE_LOGIC = {
        "dev.tao.node.cache",
        "dev.tao.node.commit",
        "dev.tao.node.counters",
        "dev.tao.node.derive",
        "dev.tao.node.expiry",
        "dev.tao.node.leader",
        "dev.tao.node.follower",
        "dev.tao.node.role",
        "dev.tao.node.inspect",
        "dev.tao.node.job",
        "dev.tao.node.mirror",
        "dev.tao.node.move",
        "dev.tao.node.placement",
        "dev.tao.node.region",
        "dev.tao.node.service",
        "dev.tao.node.timing",
        "dev.tao.node.transaction",
        "dev.tao.node.watch"
    };

    @Test
    void modulesUseOnlyWhatTheyMay() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("schema")
                .definedBy("dev.tao.schema..")
                .layer("tao-protocol")
                .definedBy("dev.tao.protocol..")
                .layer("sql")
                .definedBy("dev.tao.sql..")
                .layer("tao-client")
                .definedBy("dev.tao.client..")
                .layer("leader-follower")
                .definedBy("dev.tao.node..")
                .layer("loadtest")
                .definedBy("dev.tao.loadtest..")
                .layer("tao-server")
                .definedBy("dev.tao.server..")
                .layer("tao-cli")
                .definedBy("dev.tao.cli..")
                .whereLayer("schema")
                .mayNotAccessAnyLayer()
                .whereLayer("tao-protocol")
                .mayOnlyAccessLayers("schema")
                .whereLayer("sql")
                .mayOnlyAccessLayers("schema", "tao-protocol")
                .whereLayer("tao-client")
                .mayOnlyAccessLayers("schema", "tao-protocol")
                .whereLayer("leader-follower")
                .mayOnlyAccessLayers("schema", "tao-protocol", "sql")
                .whereLayer("loadtest")
                .mayOnlyAccessLayers("schema", "tao-protocol", "tao-client")
                .whereLayer("tao-server")
                .mayOnlyAccessLayers("schema", "tao-protocol", "sql", "tao-client", "leader-follower")
                .ensureAllClassesAreContainedInArchitecture()
                .check(PRODUCT);
    }

    @Test
    void theStoreAndTheClientKnowNoNetworkLibrary() {
        forbid(new String[] {"dev.tao.schema.."}, "java.net..", "java.nio.channels..", "java.sql..");
        forbid(
                new String[] {"dev.tao.schema..", "dev.tao.protocol..", "dev.tao.client..", "dev.tao.sql.."},
                "io.vertx..",
                "io.netty..");
    }

    @Test
    void onlyTheStoreAndTheBulkCommandsSpeakJdbc() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "dev.tao.protocol..",
                        "dev.tao.sql",
                        "dev.tao.client..",
                        "dev.tao.node..",
                        "dev.tao.server..",
                        "dev.tao.cli..")
                .and()
                .resideOutsideOfPackages("dev.tao.cli.source", "dev.tao.cli.bulk")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.sql..", "javax.sql..", "com.zaxxer..")
                .check(PRODUCT);
        forbid(new String[] {"dev.tao.sql", "dev.tao.node.."}, "dev.tao.sql.jdbc..");
    }

    @Test
    void onlyOnePackageUsesTheBinaryLogsLibrary() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.tao.cli.binlog")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("com.github.shyiko..")
                .check(PRODUCT);
    }

    @Test
    void nodesUseNoVertxAndOnlyOperatorsCallsNeedJackson() {
        forbid(new String[] {"dev.tao.node.."}, "io.vertx..");
        noClasses()
                .that()
                .resideInAnyPackage("dev.tao.protocol..", "dev.tao.client..")
                .and()
                .haveNameNotMatching(".*\\.JsonCodec.*")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("com.fasterxml..")
                .check(PRODUCT);
    }

    @Test
    void clientAndNodesSpeakNoHttp() {
        forbid(
                new String[] {"dev.tao.protocol..", "dev.tao.client..", "dev.tao.node.."},
                "io.vertx.core.http..",
                "io.vertx.ext..",
                "java.net.http..");
    }

    /** A future would catch an exception that must stop the node. Only {@code Databases} extends one of the store's. */
    @Test
    void rolesOnlyPassTheStoresFuturesToTheirLoop() {
        noClasses()
                .that()
                .resideInAnyPackage(ROLE_LOGIC)
                .and()
                .doNotBelongToAnyOf(Databases.class)
                .should()
                .accessTargetWhere(
                        JavaAccess.Predicates.targetOwner(JavaClass.Predicates.assignableTo(CompletionStage.class)))
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Joins.class)
                .orShould()
                .callMethod(Callback.class, "completing", CompletableFuture.class)
                .check(PRODUCT);
    }

    @Test
    void rolesHaveNoSocketThreadClockOrRandomnessOfTheirOwn() {
        forbid(
                ROLE_LOGIC,
                "io.vertx..",
                "io.netty..",
                "java.net..",
                "java.nio.channels..",
                "java.nio.file..",
                "dev.tao.protocol.net..",
                "dev.tao.node.net..");
        noClasses()
                .that()
                .resideInAnyPackage(ROLE_LOGIC)
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(
                        Thread.class,
                        Random.class,
                        ThreadLocalRandom.class,
                        SecureRandom.class,
                        Instant.class,
                        Futures.class)
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(CompletableFuture.class, "get")
                .check(PRODUCT);
    }

    /** The client refuses to block only its own threads, so nothing else would stop the gateway from hanging a loop. */
    @Test
    void theServerMakesNoBlockingCallOfTheClient() {
        assertThat(PRODUCT.stream()
                        .filter(resideInAPackage("dev.tao.server.."))
                        .flatMap(type -> type.getAccessesFromSelf().stream())
                        .filter(access -> access.getTargetOwner().isAssignableTo(Tao.class)
                                || access.getTargetOwner().isEquivalentTo(Futures.class))
                        .map(JavaAccess::getName)
                        .filter(name -> !name.endsWith("Async")))
                .contains("submit")
                .isSubsetOf("submit", "schema", "close", "DEFAULT_DEADLINE");
    }

    @Test
    void theJavaApiIsSmallAndShowsNoInternalType() {
        List<JavaClass> api = PRODUCT.stream()
                .filter(resideInAPackage("dev.tao.client..").and(resideOutsideOfPackage("..internal..")))
                .filter(type -> type.getModifiers().contains(JavaModifier.PUBLIC))
                .toList();
        Stream<JavaClass> inMembers = api.stream()
                .flatMap(type -> type.getMembers().stream())
                .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                .flatMap(member -> member.getAllInvolvedRawTypes().stream());
        Stream<JavaClass> supertypes = api.stream()
                .flatMap(type ->
                        Stream.concat(type.getAllRawSuperclasses().stream(), type.getAllRawInterfaces().stream()));

        assertThat(api).filteredOn(JavaClass::isTopLevelClass).hasSizeBetween(1, 25);
        assertThat(Stream.concat(inMembers, supertypes)
                        .map(JavaClass::getBaseComponentType)
                        .filter(type ->
                                !type.isPrimitive() && !type.getName().startsWith("java") && !api.contains(type))
                        .map(JavaClass::getSimpleName))
                .containsOnly("Fields", "Inverse", "Schema", "SharedEdges", "TaoException");
    }

    @Test
    void everyPackageHasItsPackageInfo() {
        assertThat(PRODUCT.stream().map(JavaClass::getPackage).distinct())
                .allMatch(found -> found.isAnnotatedWith(NullMarked.class), "is @NullMarked");
    }

    private static void forbid(String[] packages, String... forbidden) {
        noClasses()
                .that()
                .resideInAnyPackage(packages)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(forbidden)
                .check(PRODUCT);
    }
}
