package dev.tao.cli.draft;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WordsTest {
    @ParameterizedTest
    @CsvSource({
        "story,stories",
        "status,statuses",
        "address,addresses",
        "box,boxes",
        "branch,branches",
        "cache,caches",
        "movie,movies",
        "day,days",
        "menu,menus",
        "wiki,wikis",
        "topic,topics",
        "house,houses",
        "release,releases",
        "sales_person,sales_people",
        "news,news",
        "user_data,user_data",
        "log_2024,log_2024"
    })
    void inflectsBothWays(String singular, String plural) {
        for (String form : List.of(singular, plural)) {
            assertThat(Words.singular(form)).isEqualTo(singular);
            assertThat(Words.plural(form)).isEqualTo(plural);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "OrderLines,order_lines",
        "userID,user_id",
        "HTTPLog,http_log",
        "URLs,urls",
        "Café menu!,cafe_menu",
        "__x__,x",
        "用户,''"
    })
    void findsTheWordsOfAName(String name, String words) {
        assertThat(Words.snakeCase(name)).isEqualTo(words);
    }
}
