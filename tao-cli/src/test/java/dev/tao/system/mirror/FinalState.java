package dev.tao.system.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.schema.Fields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Compares all that tao serves with the source, once that is at rest and a latest read has passed. */
record FinalState(Session session, Tao tao) {
    /** Returns how many rows and entries it compared. */
    int assertViews() {
        int compared = 0;
        for (View view : View.values()) {
            Map<Long, Map<Long, View.Entry>> expected = new HashMap<>();
            for (List<String> row :
                    session.rows("SELECT CAST(k AS SIGNED), m, CAST(t AS SIGNED), f FROM (%s) v ORDER BY t DESC, m DESC"
                            .formatted(view.query))) {
                expected.computeIfAbsent(Long.parseLong(row.get(0)), first -> new LinkedHashMap<>())
                        .put(Long.parseLong(row.get(1)), new View.Entry(Long.parseLong(row.get(2)), row.get(3)));
                compared++;
            }
            for (long key = 0; key <= view.keyMax; key++) {
                boolean isList = view.shape == View.Shape.ASSOCIATION || view.shape == View.Shape.DECLARED_LIST;
                Map<Long, View.Entry> actual = isList
                        ? view.entriesOf(tao.assocRange(key, view.type(), Range.ALL))
                        : view.entriesOf(tao.call(view.object(key)));
                assertThat(actual)
                        .as("%s %d", view, key)
                        .containsExactlyEntriesOf(expected.getOrDefault(key, Map.of()));
                if (isList) {
                    assertTotals(view, key);
                }
            }
        }
        return compared;
    }

    /** Each field must equal its column, and the field of the same row's import. */
    void assertSamples() {
        List<TaoObject> mirrored = scan("sample");
        assertThat(mirrored)
                .hasSize(Integer.parseInt(session.value("SELECT COUNT(*) FROM samples")))
                .isNotEmpty();
        for (TaoObject row : mirrored) {
            List<String> equal = session.rows(SampleColumn.ALL.stream()
                            .map(column -> column.equalsSql(row.fields().get(column.name())))
                            .collect(Collectors.joining(", ", "SELECT ", " FROM samples WHERE id = " + row.id())))
                    .get(0);
            assertThat(IntStream.range(0, equal.size())
                            .filter(i -> !equal.get(i).equals("1"))
                            .mapToObj(i -> SampleColumn.ALL.get(i).name())
                            .map(name -> name + " = " + row.fields().get(name)))
                    .as("the fields of sample %d that differ from their columns", row.id())
                    .isEmpty();
        }
        assertThat(fieldsById(scan("imported_sample"))).isEqualTo(fieldsById(mirrored));
    }

    private void assertTotals(View view, long key) {
        String total = "SELECT %s FROM (" + view.query.replace("%", "%%") + ") v WHERE k = " + key;
        assertThat(tao.assocCount(key, view.type()))
                .as("the count of %s %d", view, key)
                .hasToString(session.value(total.formatted("COUNT(*)")));
        if (view.hasSum()) {
            assertThat(tao.assocTotals(key, view.type()).sums().get("vote"))
                    .as("the sum of %s %d", view, key)
                    .hasToString(session.value(total.formatted("COALESCE(SUM(f), 0)")));
        }
    }

    private List<TaoObject> scan(String type) {
        List<TaoObject> all = new ArrayList<>();
        String after = null;
        do {
            Page<TaoObject> page =
                    tao.call(Op.objScan(type, Forum.OTHERS, after).latest());
            all.addAll(page.items());
            after = page.next();
        } while (after != null);
        return all;
    }

    private static Map<Long, Fields> fieldsById(List<TaoObject> objects) {
        return objects.stream().collect(Collectors.toMap(TaoObject::id, TaoObject::fields));
    }
}
