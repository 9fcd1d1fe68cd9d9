FROM eclipse-temurin:21-jdk AS build
WORKDIR /src
COPY . .
RUN ./mvnw --batch-mode --quiet -DskipTests --projects tao-cli --also-make package \
    && mkdir /opt/tao \
    && tar -xzf tao-cli/target/tao-*.tar.gz -C /opt/tao --strip-components=1

FROM eclipse-temurin:21-jre
COPY --from=build /opt/tao /opt/tao
RUN install -d -o 10001 -g 10001 /data
ENV PATH=/opt/tao/bin:$PATH
USER 10001:10001
WORKDIR /data
EXPOSE 7070 7071
ENTRYPOINT ["tao"]
CMD ["--help"]
