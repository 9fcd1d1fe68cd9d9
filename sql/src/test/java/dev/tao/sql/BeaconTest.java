package dev.tao.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.TaggedWriter;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Processes of different releases read each other's beacons. */
class BeaconTest {
    @Test
    void keepsItsStoredBytes() {
        var beacon = new Beacon(
                7,
                "a:1",
                List.of(
                        new Beacon.Use(5, Beacon.Admission.PROVISIONAL),
                        Beacon.Use.NONE,
                        new Beacon.Use(6, Beacon.Admission.CONFIRMED)),
                List.of(new Beacon.Verdict(9, 2, true)));
        byte[] stored = HexFormat.of()
                .parseHex("0407" + "0903613a31" + "0d0c03" + "0405080100" + "00" + "0406080200" + "110b01"
                        + "00000000000000090201" + "00");

        assertThat(ByteWriter.encode(beacon::write).array()).isEqualTo(stored);
        assertThat(Beacon.read(new ByteReader(stored))).isEqualTo(beacon);
    }

    @Test
    void unknownTagsAreSkippedAndAnUnknownAdmissionCountsAsConfirmed() {
        ByteWriter later = new TaggedWriter(new ByteWriter())
                .varint(1, 7)
                .string(40, "new")
                .string(2, "a:1")
                .nested(
                        3,
                        uses -> new TaggedWriter(uses.varint(1))
                                .varint(40, 1)
                                .varint(1, 5)
                                .varint(2, 99)
                                .end())
                .end();

        assertThat(Beacon.read(later.reader()))
                .isEqualTo(new Beacon(7, "a:1", List.of(new Beacon.Use(5, Beacon.Admission.CONFIRMED)), List.of()));
    }
}
