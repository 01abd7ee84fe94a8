// Indexes a file of titles in OpenSearch, and prints the line numbers that each typed query finds.
// java -cp gson.jar Search.java http://localhost:5580 http://localhost:9200 goods titles.txt

import com.google.gson.*;
import java.io.*;
import java.net.URI;
import java.net.http.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;

public class Search {
    static final HttpClient HTTP = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    static final Map<String, Integer> FIELDS = Map.of("title", 1);

    static JsonElement send(String method, String url, Object body) throws Exception {
        var json = HttpRequest.BodyPublishers.ofString(new Gson().toJson(body));
        var request = HttpRequest.newBuilder(URI.create(url)).method(method, json)
                .header("Content-Type", "application/json").build();
        var reply = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
        if (reply.statusCode() >= 300) throw new IOException(reply.body());
        return JsonParser.parseString(reply.body());
    }

    public static void main(String[] args) throws Exception {
        String irseg = args[0], index = args[1] + "/" + args[2];
        send("PUT", index, send("POST", irseg + "/mapping", Map.of("dialect", "opensearch", "fields", FIELDS)));

        var titles = Files.readAllLines(Path.of(args[3]));
        var tokens = send("POST", irseg + "/tokens", Map.of("texts", titles, "phonetic", true)).getAsJsonArray();
        for (int id = 0; id < tokens.size(); id++) {
            boolean isLast = id == tokens.size() - 1;
            send("PUT", index + "/_doc/" + id + "?refresh=" + isLast, Map.of("title", tokens.get(id)));
        }

        var typed = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String query; (query = typed.readLine()) != null; ) {
            var plan = send("POST", irseg + "/plan", Map.of(
                    "query", query, "dialect", "opensearch", "fields", FIELDS,
                    "phonetic", true, "prefix", true, "syntax", true));
            var found = send("POST", index + "/_search?size=30", plan).getAsJsonObject();
            var ids = new ArrayList<Integer>();
            for (var hit : found.getAsJsonObject("hits").getAsJsonArray("hits")) {
                ids.add(hit.getAsJsonObject().get("_id").getAsInt());
            }
            var ranking = send("POST", irseg + "/rank", Map.of(
                    "query", query, "texts", ids.stream().map(titles::get).toList(), "keep", ids.size(),
                    "phonetic", true, "prefix", true, "syntax", true)).getAsJsonObject();
            var shown = new StringJoiner(" ");
            for (var place : ranking.getAsJsonArray("order")) shown.add("" + ids.get(place.getAsInt()));
            System.out.println(shown);
        }
    }
}
