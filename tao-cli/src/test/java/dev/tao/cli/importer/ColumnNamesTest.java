package dev.tao.cli.importer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ColumnNamesTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            id1, id2
            src, dst
            source, target
            sender, recipient
            FromNodeId, ToNodeId
            user1, user2
            :START_ID, :END_ID
            :START_ID(User), :END_ID(User)
            ~from, ~to
            from_x, to_x
            accountFrom, accountTo
            from, to_account
            node_1, node_2
            user_1_id, user_2_id
            V1, V2
            col0, col1
            follower_id, followee_id
            """)
    void aNameWithADirectionOrAnOrderBeatsItsPosition(String id1, String id2) {
        assertThat(Reading.of("follows", id1 + "," + id2 + "\n1,2\n").clean()).containsExactly("1 2 0");
        assertThat(Reading.of("follows", id2 + "," + id1 + "\n2,1\n").clean()).containsExactly("1 2 0");
        assertThat(Reading.of("follows", "# " + id2 + " " + id1 + "\n2 1\n").clean())
                .containsExactly("1 2 0");
        assertThat(Reading.of("follows", "{\"%s\": 2, \"%s\": 1}".formatted(id2, id1))
                        .clean())
                .containsExactly("1 2 0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a,b", "user_id,friend_id", "blocked,blocker", "to,other", "from_to,to_from"})
    void otherNamesAreTakenByPositionOnlyForASymmetricType(String header) {
        assertThat(Reading.of("friend", header + "\n1,2\n").clean()).containsExactly("1 2 0");
        assertThatThrownBy(() -> Reading.of("follows", header + "\n1,2\n")).isInstanceOf(Ambiguity.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            followed_by | follower_id,followee_id
            rated       | user_id,end_date
            rated       | user_id,score2
            rated       | :START_ID(Movie),:END_ID(User)
            rated       | from_movie,to_user
            friend      | id,user_id
            friend      | userId,movieId
            friend      | user_id,year
            friend      | number,user
            friend      | Unnamed: 0,user
            follows     | # dst other
            user        | uid,name
            movie       | userId,title
            """)
    void aNameThatOnlyHintsAtAnIdIsRefused(String type, String header) {
        String row = header.startsWith("#") ? "\n1 2\n" : "\n1,2\n";
        assertThatThrownBy(() -> Reading.of(type, header + row)).hasMessageContaining("does not say which column");
    }

    @Test
    void proseWithFromInItIsNoHeader() {
        assertThat(Reading.of("follows", "# exported from production\n1 2 964982703\n")
                        .clean())
                .containsExactly("1 2 964982703000");
    }

    @Test
    void readsTypedHeaders() {
        String edges = ":START_ID(User),:END_ID(Movie),rating:DOUBLE,date:datetime,:TYPE,x:IGNORE\n";
        assertThat(Reading.of("rated", edges + "1,2,4.5,1970-01-02T00:00:00Z,RATED,y\n")
                        .clean())
                .containsExactly("1 2 86400000 {rating=4.5}");
        assertThat(Reading.of("user", "name:string,personId:ID(User),karma:int,:LABEL\nAda,7,3,Admin;User\n")
                        .clean())
                .containsExactly("7 {name=Ada, karma=3}");
    }
}
