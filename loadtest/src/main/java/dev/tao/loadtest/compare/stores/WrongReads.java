package dev.tao.loadtest.compare.stores;

import dev.tao.client.Assoc;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.workload.Request;
import dev.tao.schema.LoadTestTypes;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Compares what tao answers with what its tables hold. */
public final class WrongReads {
    private WrongReads() {}

    /** Reads the row of each write as an application would, and counts those whose version is not the database's. */
    public static int count(MysqlServer server, Tao tao, List<Request> writes) throws SQLException {
        int wrong = 0;
        try (Connection connection = DriverManager.getConnection(server.url())) {
            for (Request write : writes) {
                Optional<Long> read = write.operation().onObject()
                        ? tao.objGet(write.type(), write.id1()).map(TaoObject::version)
                        : tao.execute(Op.assocGet(write.id1(), write.type(), write.id2()))
                                .value()
                                .map(Assoc::version);
                wrong += read.equals(storedVersion(connection, write)) ? 0 : 1;
            }
        }
        return wrong;
    }

    private static Optional<Long> storedVersion(Connection connection, Request write) throws SQLException {
        String row =
                write.operation().onObject() ? "tao_objects WHERE" : "tao_assocs WHERE id2 = " + write.id2() + " AND";
        int type = LoadTestTypes.named(write.type()).number();
        try (PreparedStatement select = connection.prepareStatement(
                        "SELECT version FROM " + row + " shard = ? AND id = ? AND type = ?");
                ResultSet found = PlainSession.bind(select, TaoTables.shard(write.id1()), write.id1(), type)
                        .executeQuery()) {
            return found.next() ? Optional.of(found.getLong(1)) : Optional.empty();
        }
    }
}
