package com.example.lending.loans;

import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Param;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;

@Mapper
public interface BookMapper {
    @Select("select * from book where id = #{id}")
    Book selectById(Long id);

    @Update("update book set stock = stock + #{change} where id = #{id} and stock + #{change} >= 0")
    int updateStock(@Param("id") Long id, @Param("change") int change);
}
